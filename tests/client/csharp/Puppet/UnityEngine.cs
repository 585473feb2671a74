// Stand-ins for what the sample and the manual use of Unity.
using System;
using System.Threading;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public CancellationToken destroyCancellationToken { get; }

        public static GameObject Instantiate(GameObject original) => original;

        public static void Destroy(GameObject target) { }
    }

    public readonly struct Vector3
    {
        public Vector3(float x, float y, float z) => Values = (x, y, z);

        public (float, float, float) Values { get; }
    }

    public sealed class Transform
    {
        public Vector3 position { get; set; }
    }

    public sealed class GameObject
    {
        public Transform transform { get; } = new();
    }

    public static class Debug
    {
        public static void Log(object message) => Console.WriteLine(message);
    }

    [AttributeUsage(AttributeTargets.Field)]
    internal sealed class SerializeField : Attribute { }

    [AttributeUsage(AttributeTargets.Field)]
    internal sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) => Tooltip = tooltip;

        public string Tooltip { get; }
    }
}
