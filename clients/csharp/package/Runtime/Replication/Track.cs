#nullable enable
using System;
using System.Collections.Generic;

namespace Tickyard.Replication
{
    /// <summary>
    /// A unit's last few motions, and where they put it at a moment. A motion that comes late, or
    /// after one that was never sent, starts off its course by an error that then shrinks to
    /// nothing.
    /// </summary>
    internal sealed class Track
    {
        private const int LegsMax = 32;
        // An error goes at the unit's own speed. One that would take too long is a jump.
        private const double BlendMsMin = 100, BlendMsMax = 1000;

        private readonly List<Leg> _legs = new();
        // Of its last walk, for each millisecond.
        private double _speed;

        public Track(in Motion first)
        {
            _legs.Add(new Leg
            {
                Motion = first,
                TakesOver = double.NegativeInfinity,
                Facing = FacingOf(first, 0),
            });
            NoteSpeed(first);
        }

        /// <summary>Nothing that has been drawn, up to that moment, is changed by it.</summary>
        public void Add(in Motion motion, bool isTeleport, double drawn)
        {
            _legs.RemoveRange(0, IndexAt(drawn));
            if (_legs.Count == LegsMax) _legs.RemoveAt(LegsMax - 1);
            Leg last = _legs[_legs.Count - 1];
            double takesOver = Math.Max(Math.Max(motion.Began, drawn), last.TakesOver);
            Vector error = PositionAt(takesOver).Plus(motion.At(takesOver), -1);
            double speed = Math.Max(_speed, NoteSpeed(motion));
            double needed = Math.Max(speed > 0 ? error.Length / speed : 0, BlendMsMin);
            _legs.Add(new Leg
            {
                Motion = motion,
                TakesOver = takesOver,
                Error = error,
                BlendMs = isTeleport || needed > BlendMsMax ? 0 : needed,
                Facing = FacingOf(motion, last.Facing),
            });
        }

        public Vector PositionAt(double time)
        {
            Leg leg = _legs[IndexAt(time)];
            double share = leg.BlendMs > 0 ? 1 - (time - leg.TakesOver) / leg.BlendMs : 0;
            return leg.Motion.At(time).Plus(leg.Error, Math.Max(share, 0));
        }

        public Vector VelocityAt(double time) => _legs[IndexAt(time)].Motion.VelocityAt(time);

        public double FacingAt(double time) => _legs[IndexAt(time)].Facing;

        private static double FacingOf(in Motion motion, double former) =>
            motion.Change.X != 0 || motion.Change.Y != 0
                ? Math.Atan2(motion.Change.Y, motion.Change.X)
                : former;

        private int IndexAt(double time)
        {
            int index = _legs.Count - 1;
            while (index > 0 && _legs[index].TakesOver > time) index--;
            return index;
        }

        private double NoteSpeed(in Motion motion) =>
            motion.Duration > 0 ? _speed = motion.Change.Length / motion.Duration : _speed;

        private struct Leg
        {
            public Motion Motion;
            public Vector Error;
            public double TakesOver, BlendMs, Facing;
        }
    }
}
