// Stand-ins for what the library uses of Unity.
using System;

namespace UnityEngine
{
    internal static class Debug
    {
        public static void LogException(Exception error) => Console.Error.WriteLine(error);
    }
}

namespace AOT
{
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }
}
