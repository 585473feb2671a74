#nullable enable
using System;

namespace Tickyard.Replication
{
    /// <summary>
    /// Follows a view's stream of frames: which of them the mirror takes, and what the server is
    /// told.
    /// </summary>
    internal sealed class Follower
    {
        private readonly Parser _parser = new();
        private readonly BodyWriter _body = new();
        private readonly Mirror _mirror;
        private readonly PushHandler _answer;
        private Head? _taken;
        private Head? _last;
        private bool _wasLastTaken;
        private bool _isFollowing;

        public Follower(Mirror mirror, PushHandler answer)
        {
            _mirror = mirror;
            _answer = answer;
        }

        public void Take(ReadOnlySpan<byte> frame)
        {
            _mirror.Raise();
            var body = new BodyReader(frame);
            Head head = default;
            try
            {
                _last = head = Parser.ReadHead(ref body);
                _wasLastTaken = false;
                if (Wants(head)) Apply(head, ref body);
            }
            catch (BodyException)
            {
                _isFollowing = false;
            }
            if (head.Asks) AnswerLast();
            _mirror.Raise();
        }

        /// <summary>
        /// After a resume, this has the view follow the client to whichever node it is on.
        /// </summary>
        public void AnswerLast()
        {
            if (_last is not Head last) return;
            _body.Clear().WriteU32(last.Stream).WriteU32(last.Sequence);
            _answer(_body.WriteU8(_wasLastTaken ? (byte)1 : (byte)0));
        }

        public void Close()
        {
            _mirror.Raise();
            _mirror.Enter(0);
            _mirror.Raise();
        }

        private bool Wants(in Head head)
        {
            if (_taken is not Head taken || head.Stream != taken.Stream) return head.IsFresh;
            int ahead = (int)(head.Sequence - taken.Sequence);
            return head.IsFresh || head.Ends ? ahead > 0 : _isFollowing && ahead == 1;
        }

        private void Apply(in Head head, ref BodyReader body)
        {
            bool fits = true;
            if (head.Ends)
            {
                _mirror.Enter(0);
            }
            else
            {
                ZoneClock clock = _mirror.ClockFor(head);
                fits = _mirror.Apply(head, _parser.ReadRecords(ref body, clock), clock);
            }
            _taken = head;
            _wasLastTaken = fits;
            _isFollowing = fits && !head.Ends;
        }
    }
}
