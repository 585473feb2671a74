#nullable enable
using System;

namespace Tickyard.Replication
{
    /// <summary>In Unity it is <c>new Vector3(X, Height, Y)</c>.</summary>
    public readonly struct Point
    {
        public Point(float x, float y, float height = 0)
        {
            X = x;
            Y = y;
            Height = height;
        }

        public float X { get; }

        public float Y { get; }

        public float Height { get; }

        /// <summary>On the map, as the server measures it: heights do not count.</summary>
        public float DistanceTo(Point other)
        {
            double across = other.X - X, along = other.Y - Y;
            return (float)Math.Sqrt(across * across + along * along);
        }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Height})");
    }
}
