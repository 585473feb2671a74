#nullable enable
using System;

namespace Tickyard.Replication
{
    /// <summary>A point or a change of one, with a double's precision.</summary>
    internal readonly struct Vector
    {
        public readonly double X, Y, Height;

        public Vector(double x, double y, double height) => (X, Y, Height) = (x, y, height);

        public double Length => Math.Sqrt(X * X + Y * Y + Height * Height);

        public Vector Plus(in Vector other, double times) =>
            new(X + other.X * times, Y + other.Y * times, Height + other.Height * times);

        public bool Is(in Vector other) => X == other.X && Y == other.Y && Height == other.Height;

        public Point ToPoint() => new((float)X, (float)Y, (float)Height);
    }

    /// <summary>A straight walk at an even pace, or with no duration, a rest.</summary>
    internal struct Motion
    {
        public double Began, Duration;
        public Vector From, Change;

        public readonly Vector At(double time) =>
            Duration > 0 ? From.Plus(Change, Math.Clamp((time - Began) / Duration, 0, 1)) : From;

        public readonly Vector VelocityAt(double time) => time >= Began && time < Began + Duration
            ? default(Vector).Plus(Change, 1000 / Duration)
            : default;

        public readonly bool Is(in Motion other) => Began == other.Began &&
            Duration == other.Duration && From.Is(other.From) && Change.Is(other.Change);
    }
}
