/* It checks nothing, so that tests can send what the server must refuse. */
#include "wish.h"

#include <stdio.h>
#include <stdlib.h>

wish wish_of(uint16_t opcode, const ProtobufCMessage *request) {
    wish made = {.opcode = opcode, .size = protobuf_c_message_get_packed_size(request)};
    if (made.size > sizeof made.body) abort();
    protobuf_c_message_pack(request, made.body);
    return made;
}

static wish with_password(uint16_t opcode, const char *name) {
    Accounts__Credentials request = ACCOUNTS__CREDENTIALS__INIT;
    request.name = (char *)name;
    request.password = "correct horse";
    return wish_of(opcode, &request.base);
}

wish to_register(const char *name) {
    return with_password(ACCOUNTS_REGISTER_OPCODE, name);
}

wish to_log_in(const char *name) {
    return with_password(ACCOUNTS_LOG_IN_OPCODE, name);
}

wish to_upgrade(const char *name) {
    return with_password(ACCOUNTS_UPGRADE_OPCODE, name);
}

wish to_enter(uint32_t realm) {
    EnterRequest request = ENTER_REQUEST__INIT;
    request.realm = realm;
    return wish_of(CHARACTER_ENTER_OPCODE, &request.base);
}

wish to_move(float x, float y) {
    MoveRequest request = MOVE_REQUEST__INIT;
    request.x = x;
    request.y = y;
    return wish_of(COMBAT_MOVE_OPCODE, &request.base);
}

wish to_attack(uint64_t monster) {
    AttackRequest request = ATTACK_REQUEST__INIT;
    request.monster = monster;
    return wish_of(COMBAT_ATTACK_OPCODE, &request.base);
}

wish to_cast(uint32_t skill, uint64_t monster) {
    CastRequest request = CAST_REQUEST__INIT;
    request.skill = skill;
    request.monster = monster;
    return wish_of(COMBAT_CAST_OPCODE, &request.base);
}

wish to_travel(uint32_t portal) {
    TravelRequest request = TRAVEL_REQUEST__INIT;
    request.portal = portal;
    return wish_of(COMBAT_TRAVEL_OPCODE, &request.base);
}

wish to_pick_up(uint32_t loot) {
    PickUpRequest request = PICK_UP_REQUEST__INIT;
    request.loot = loot;
    return wish_of(CHARACTER_PICK_UP_OPCODE, &request.base);
}

static wish about_bag(uint16_t opcode, uint32_t place, const char *item) {
    BagRequest request = BAG_REQUEST__INIT;
    request.place = place;
    request.item = (char *)item;
    return wish_of(opcode, &request.base);
}

wish to_wear_named(uint32_t place, const char *item) {
    return about_bag(CHARACTER_WEAR_OPCODE, place, item);
}

wish to_discard_named(uint32_t place, const char *item) {
    return about_bag(CHARACTER_DISCARD_OPCODE, place, item);
}

wish to_wear(uint32_t place) {
    return to_wear_named(place, "");
}

wish to_discard(uint32_t place) {
    return to_discard_named(place, "");
}

wish to_say(uint32_t realm, const char *line) {
    char channel[32];
    snprintf(channel, sizeof channel, "realm/%u", realm);
    Chat__Speech request = CHAT__SPEECH__INIT;
    request.audience = CHAT__AUDIENCE__CHANNEL;
    request.to = channel;
    request.text = (char *)line;
    return wish_of(CHAT_SAY_OPCODE, &request.base);
}

tyd_status wish_send(tyd_sim_client *client, uint32_t request, wish what) {
    return tyd_sim_send(client, (tyd_frame){what.opcode, .request = request,
                                            .body = tyd_bytes_of(what.body, what.size)});
}
