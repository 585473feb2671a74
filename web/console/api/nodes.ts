// The response about a cluster's nodes.
import type { Times } from "./server";

export interface Member {
  number: number;
  name: string | null;
  state: "starting" | "active" | "draining" | "suspended";
  address: string | null;
  release: string | null;
  cores: number;
  busy: number;
  actors: number;
  clients: number;
  buckets: number;
  services: string | null;
  lease_age_ns: number;
  links_down: number;
  link: "own" | "up" | "down";
  backlog_bytes: number;
  sent_bytes: number;
  resent_bytes: number;
  received_bytes: number;
}

export interface Build {
  module: string;
  build: string | null;
  is_everywhere: boolean;
  nodes: number[];
}

export interface Nodes extends Times {
  buckets: number;
  nodes: Member[];
  builds: Build[];
}
