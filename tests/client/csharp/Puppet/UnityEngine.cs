// Stand-ins for what the sample and the manual use of Unity.
using System;
using System.Threading;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public CancellationToken destroyCancellationToken { get; }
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
