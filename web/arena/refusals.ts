// A player's words for each status that the arena and its services may answer with.
import { Status } from "../../clients/typescript/index";
import { Refusal as Arena } from "../generated/arena/rules_pb";
import { Refusal as Accounts } from "../generated/arena/tickyard/accounts_pb";
import { Refusal as Chat } from "../generated/arena/tickyard/chat_pb";
import { Refusal as Goods } from "../generated/arena/tickyard/goods_pb";
import { Refusal as Ranks } from "../generated/arena/tickyard/leaderboard_pb";
import { Refusal as Mail } from "../generated/arena/tickyard/mail_pb";
import { Refusal as Party } from "../generated/arena/tickyard/party_pb";
import { Refusal as Presence } from "../generated/arena/tickyard/presence_pb";
import { Refusal as Trade } from "../generated/arena/tickyard/trade_pb";

export type Words = Record<number, string>;

const BUSY = "The server is busy. Try again in a moment.";
const TOO_FAST = "Not so fast.";
const NOT_ONLINE = "That player is not online.";

export const REFUSALS: Words = {
  [Status.badSize]: "That is too long.",
  [Status.invalid]: "The server can't accept that.",
  [Status.unknownOpcode]: "This server does not offer that.",
  [Status.storeFailed]: "The server can't save just now, so nothing has changed.",
  [Status.full]: BUSY,
  [Status.limit]: BUSY,
  [Status.conflict]: BUSY,
  [Status.timeout]: BUSY,
  [Status.unavailable]: BUSY,

  [Arena.NO_ROOM]: "Your bag is full.",
  [Arena.TOO_FAST]: TOO_FAST,
  [Arena.TOO_FAR]: "Too far away.",
  [Arena.NOT_THERE]: "Nothing is there.",
  [Arena.NOT_READY]: "Not ready yet.",
  [Arena.DEAD]: "You have fallen.",
  [Arena.STUNNED]: "You are stunned.",
  [Arena.TRAVELLING]: "You are between zones. Try again in a moment.",
  [Arena.NO_LINE]: "A wall is in the way.",

  [Accounts.BAD_NAME]: "A name needs 1 to 24 characters, all of them visible.",
  [Accounts.NAME_TAKEN]: "That name is taken. If it is yours, log in.",
  [Accounts.BAD_PASSWORD]: "A password needs 8 to 128 characters.",
  [Accounts.WRONG_CREDENTIALS]: "The name or the password is wrong. If you are new, register.",
  [Accounts.TOO_MANY_TRIES]: "There have been too many tries. Wait a while, and try again.",
  [Accounts.NEEDS_TLS]:
    "Passwords need TLS, and this connection has none. Use an https address, or play as a guest.",
  [Accounts.BAD_TOKEN]: "Your login has expired.",
  [Accounts.BANNED]: "You are banned.",
  [Accounts.NOT_A_GUEST]: "You have a password already.",
  [Accounts.NOT_OFFERED]: "This server has turned that way in off.",
  [Accounts.LOGINS_BUSY]: BUSY,
  [Accounts.NO_SUCH_ACCOUNT]: "That account no longer exists.",
  [Accounts.LOGGED_OUT]: "You have logged out.",
  [Accounts.SEARCH_REFUSED]: "That search is too long, or comes too soon after the last.",

  [Presence.FOLLOWING_TOO_FAST]: TOO_FAST,

  [Chat.BAD_LINE]: "That line is too long, or has nothing that shows.",
  [Chat.SPEAKING_TOO_FAST]: TOO_FAST,
  [Chat.MUTED]: "You have been muted.",
  [Chat.NOT_IN_CHANNEL]: "You can't be heard there yet. Try again in a moment.",
  [Chat.NOBODY_THERE]: NOT_ONLINE,
  [Chat.CHAT_LIST_FULL]: "You can block no more players.",
  [Chat.WORLD_IS_BUSY]: "Too many are speaking to the world. Try again in a moment.",

  [Party.NOT_IN_PARTY]: "You are not in a party.",
  [Party.NOT_THE_LEADER]: "Only the party's leader can do that.",
  [Party.IN_A_PARTY_ALREADY]: "That player is in a party already.",
  [Party.PARTY_FULL]: "The party is full.",
  [Party.NO_INVITATION]: "That invitation has lapsed.",
  [Party.CANNOT_INVITE]: NOT_ONLINE,
  [Party.NOT_A_MEMBER]: "That player is not in your party.",
  [Party.PARTY_TOO_FAST]: TOO_FAST,

  [Trade.NO_SUCH_TRADE]: "That trade is over.",
  [Trade.TRADING_ALREADY]: "One of you is trading already.",
  [Trade.CANNOT_TRADE_WITH]: NOT_ONLINE,
  [Trade.TRADE_HAS_CHANGED]: "The offer has changed. Look again.",
  [Trade.SWAP_REFUSED]: "Nothing was swapped.",
  [Trade.TRADING_TOO_FAST]: TOO_FAST,

  [Goods.TOO_FEW_GOODS]: "That is no longer in your bag.",
  [Goods.NO_ROOM_FOR_GOODS]: "Your bag has no room for that.",
  [Goods.GOODS_WITHHELD]: "That can't change hands just now.",

  [Mail.NO_SUCH_RECIPIENT]: "You can't write to that player.",
  [Mail.BAD_LETTER]: "A letter needs a subject of up to 60 characters, and may have a text of 500.",
  [Mail.MAILBOX_FULL]: "That player's mailbox takes no more letters from you.",
  [Mail.TOO_MANY_PARCELS]: "Too many of your letters have items that nobody has claimed.",
  [Mail.DRAFT_ID_USED]:
    "This letter went before you changed it. Send it again only if you want a second.",
  [Mail.NO_SUCH_LETTER]: "That letter is gone.",
  [Mail.NOTHING_TO_CLAIM]: "That letter has no items.",
  [Mail.LETTER_HAS_GOODS]: "Claim its items first.",
  [Mail.CANNOT_SEND_BACK]: "That letter can't be sent back.",
  [Mail.MAILING_TOO_FAST]: TOO_FAST,

  [Ranks.NO_SUCH_BOARD]: "Nobody has slain anything yet.",
  [Ranks.READING_RANKS_TOO_FAST]: TOO_FAST,
};
