// Takes the server's pushes into the world.
import type { Client } from "../../clients/typescript/index";
import { onGround, onSheet } from "../generated/arena/character_tickyard";
import type { Zone } from "../generated/arena/combat_pb";
import { onSkills, onZone } from "../generated/arena/combat_tickyard";
import type { World } from "./world";

export function follow(client: Client, world: World): void {
  onZone(client, (zone) => arrive(world, zone));
  onSkills(client, ({ skills }) => {
    world.skills = skills;
  });
  onSheet(client, (sheet) => {
    world.sheet = sheet;
  });
  onGround(client, ({ loot }) => {
    world.loot = loot;
  });
}

function arrive(world: World, { name, portals, walls }: Zone): void {
  world.zone = name;
  world.portals = portals;
  world.walls = walls;
  world.units.clear();
  world.loot = [];
  world.effects = [];
}
