// Follows a view's stream of frames: which of them the mirror takes, and what the server is told.
import { BodyError, Writer } from "../body";
import { Mirror } from "./mirror";
import { type Head, readFrame } from "./records";

export class Follower {
  readonly mirror: Mirror;
  readonly #answer: (body: Uint8Array) => void;
  /** The last frame that was taken. */
  #taken: Head | undefined;
  #isFollowing = false;
  #isClosed = false;
  #last: { head: Head; wasTaken: boolean } | undefined;

  constructor(answer: (body: Uint8Array) => void, readLocalTime = () => performance.now()) {
    this.#answer = answer;
    this.mirror = new Mirror(readLocalTime);
  }

  take(body: Uint8Array): void {
    this.mirror.raise();
    if (this.#isClosed) return;
    const before = this.#last;
    try {
      this.#apply(body);
    } catch (error) {
      if (!(error instanceof BodyError)) throw error;
      this.#isFollowing = false;
    }
    if (this.#last !== before && this.#last?.head.asks) this.answerLast();
    this.mirror.raise();
  }

  /** After a resume, this has the view follow the client to whichever node it is on. */
  answerLast(): void {
    if (!this.#last) return;
    const { head, wasTaken } = this.#last;
    this.#answer(new Writer().u32(head.stream).u32(head.sequence).u8(Number(wasTaken)).written());
  }

  close(): void {
    this.#isClosed = true;
    this.mirror.enter(0n);
    this.mirror.raise();
  }

  #apply(body: Uint8Array): void {
    const [head, readRecords] = readFrame(body);
    this.#last = { head, wasTaken: false };
    if (!this.#wants(head)) return;
    let fits = true;
    if (head.ends) {
      this.mirror.enter(0n);
    } else {
      const clock = this.mirror.clockFor(head);
      const records = readRecords(() => clock().now);
      fits = this.mirror.apply(head, records, clock);
    }
    this.#taken = head;
    this.#last.wasTaken = fits;
    this.#isFollowing = fits && !head.ends;
  }

  #wants({ isFresh, ends, stream, sequence }: Head): boolean {
    if (stream !== this.#taken?.stream) return isFresh;
    const ahead = (sequence - this.#taken.sequence) | 0;
    return isFresh || ends ? ahead > 0 : this.#isFollowing && ahead === 1;
  }
}
