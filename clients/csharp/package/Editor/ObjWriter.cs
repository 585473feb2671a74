// Writes triangles in Unity's own coordinates. Negating x, as exporters for other programs do, would
// mirror the server's world. Unity is left-handed and winds clockwise, and OBJ right-handed and
// anticlockwise, so the same numbers in the same order keep each floor facing up.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;

namespace Tickyard.Editor
{
    internal sealed class ObjWriter
    {
        private readonly TextWriter output;
        private int vertexCount;

        public ObjWriter(TextWriter output) => this.output = output;

        public int TriangleCount { get; private set; }

        public void Add(Matrix4x4 toWorld, IReadOnlyList<Vector3> vertices, IReadOnlyList<int> corners)
        {
            foreach (Vector3 at in vertices.Select(toWorld.MultiplyPoint3x4))
                Write($"v {at.x:0.####} {at.y:0.####} {at.z:0.####}");
            // A negative scale turns the faces inside out.
            int second = toWorld.determinant < 0 ? 2 : 1, first = vertexCount + 1;
            for (int i = 0; i < corners.Count; i += 3)
                Write($"f {first + corners[i]} {first + corners[i + second]} {first + corners[i + 3 - second]}");
            vertexCount += vertices.Count;
            TriangleCount += corners.Count / 3;
        }

        /// <summary>Of 1 each way, round the origin, as is the next.</summary>
        public void AddBox(Matrix4x4 toWorld) => AddPrism(toWorld, 4);

        // Its sides touch the circle, so nothing of the collider sticks out.
        public void AddPrism(Matrix4x4 toWorld, int sides = 12)
        {
            var vertices = new List<Vector3>();
            var corners = new List<int>();
            float radius = 0.5f / Mathf.Cos(Mathf.PI / sides);
            for (int i = 0; i < sides; i++)
            {
                float angle = (2 * i + 1) * Mathf.PI / sides;
                float x = radius * Mathf.Sin(angle), z = radius * Mathf.Cos(angle);
                vertices.AddRange(new[] { new Vector3(x, -0.5f, z), new Vector3(x, 0.5f, z) });
                int own = 2 * i, next = 2 * ((i + 1) % sides);
                corners.AddRange(new[] { own, next, next + 1, own, next + 1, own + 1 });
                if (own > 0 && next > 0) corners.AddRange(new[] { 1, own + 1, next + 1, 0, next, own });
            }
            Add(toWorld, vertices, corners);
        }

        public void AddGrid(int squares, Func<int, int, Vector3> vertexAt, Func<int, int, bool> isHole)
        {
            var vertices = new List<Vector3>();
            var corners = new List<int>();
            for (int z = 0; z <= squares; z++)
            {
                for (int x = 0; x <= squares; x++)
                {
                    int own = vertices.Count, above = own + squares + 1;
                    vertices.Add(vertexAt(x, z));
                    if (x < squares && z < squares && !isHole(x, z))
                        corners.AddRange(new[] { own, above, above + 1, own, above + 1, own + 1 });
                }
            }
            Add(Matrix4x4.identity, vertices, corners);
        }

        private void Write(FormattableString line) => output.WriteLine(FormattableString.Invariant(line));
    }
}
