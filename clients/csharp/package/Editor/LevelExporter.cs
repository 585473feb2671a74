// Exports the colliders of the open scenes as a level. It has not been tried in the editor.
#nullable enable
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickyard.Editor
{
    /// <summary>A zone's x and y are Unity's x and z, and a unit's height is Unity's y.</summary>
    public static class LevelExporter
    {
        [MenuItem("Tools/Tickyard/Export Level...")]
        private static void ExportByMenu()
        {
            string name = SceneManager.GetActiveScene().name;
            string path = EditorUtility.SaveFilePanel("Export a level", "", name, "obj");
            if (path.Length == 0) return;
            int triangles = Export(path);
            Debug.Log($"Wrote {triangles} triangles. Now run: tickyard check \"{path}\"");
        }

        /// <summary>Writes each collider that stays still. Returns the count of triangles.</summary>
        public static int Export(string path)
        {
            using var file = new StreamWriter(path) { NewLine = "\n" };
            var writer = new ObjWriter(file);
            var colliders = Enumerable.Range(0, SceneManager.sceneCount)
                .Select(SceneManager.GetSceneAt)
                .Where(scene => scene.isLoaded)
                .SelectMany(scene => scene.GetRootGameObjects())
                .SelectMany(root => root.GetComponentsInChildren<Collider>());
            foreach (Collider collider in colliders.Where(IsScenery)) Write(writer, collider);
            return writer.TriangleCount;
        }

        private static bool IsScenery(Collider collider) =>
            collider.enabled && collider.gameObject.activeInHierarchy && !collider.isTrigger &&
            collider.attachedRigidbody == null && !(collider is CharacterController);

        private static void Write(ObjWriter writer, Collider collider)
        {
            Matrix4x4 toWorld = collider.transform.localToWorldMatrix;
            switch (collider)
            {
                case MeshCollider { sharedMesh: var mesh } when mesh != null:
                    writer.Add(toWorld, mesh.vertices, mesh.triangles);
                    break;
                case BoxCollider box:
                    writer.AddBox(toWorld * Matrix4x4.TRS(box.center, Quaternion.identity, box.size));
                    break;
                case SphereCollider sphere:
                    WriteRound(writer, sphere.transform, sphere.center, 1, sphere.radius, null);
                    break;
                case CapsuleCollider capsule:
                    WriteRound(writer, capsule.transform, capsule.center, capsule.direction,
                        capsule.radius, capsule.height);
                    break;
#if TICKYARD_TERRAIN
                case TerrainCollider { terrainData: var data } when data != null:
                    WriteTerrain(writer, collider.transform.position, data);
                    break;
#endif
                default:
                    Debug.LogWarning($"The level leaves out {collider.name}'s collider", collider);
                    break;
            }
        }

        // As a prism. Unity keeps these round, whatever the scale. A sphere has no height.
        private static void WriteRound(
            ObjWriter writer, Transform owner, Vector3 centre, int axis, float radius, float? height)
        {
            float Scale(int turns) => Mathf.Abs(owner.lossyScale[(axis + turns) % 3]);
            float width = 2 * radius * Mathf.Max(Scale(1), Scale(2), height == null ? Scale(0) : 0);
            var size = new Vector3(width, Mathf.Max(width, (height ?? 0) * Scale(0)), width);
            Quaternion turn = Quaternion.Euler(axis == 2 ? 90 : 0, 0, axis == 0 ? 90 : 0);
            writer.AddPrism(Matrix4x4.TRS(owner.TransformPoint(centre), owner.rotation * turn, size));
        }

#if TICKYARD_TERRAIN
        // With 512 squares a side at most. Its trees are left out.
        private static void WriteTerrain(ObjWriter writer, Vector3 origin, TerrainData data)
        {
            int squares = data.heightmapResolution - 1, step = Mathf.Max(1, squares / 512);
            float[,] heights = data.GetHeights(0, 0, squares + 1, squares + 1);
            Vector3 scale = data.heightmapScale;
            writer.AddGrid(
                squares / step,
                (x, z) => origin + Vector3.Scale(
                    scale, new Vector3(x * step, heights[z * step, x * step], z * step)),
                (x, z) => data.IsHole(x * step, z * step));
        }
#endif
    }
}
