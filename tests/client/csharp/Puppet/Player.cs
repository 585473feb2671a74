using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Reflection;
using System.Threading;
using UnityEngine;

namespace Tickyard.Tests
{
    /// <summary>Runs a script as Unity would, frame by frame, until standard input ends.</summary>
    internal sealed class Player : SynchronizationContext
    {
        private const BindingFlags Own = BindingFlags.Public | BindingFlags.NonPublic
            | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

        private readonly ConcurrentQueue<Action> _posted = new();

        /// <summary>The class is a behaviour, or else has a Main that takes the URL.</summary>
        public static void Play(string className, string url)
        {
            Type type = Type.GetType(className, throwOnError: true);
            if (!typeof(MonoBehaviour).IsAssignableFrom(type))
            {
                type.GetMethod("Main", Own).Invoke(null, new object[] { new[] { url } });
                return;
            }
            var player = new Player();
            SetSynchronizationContext(player);
            object script = Activator.CreateInstance(type);
            type.GetFields(Own).Single(field => field.IsDefined(typeof(SerializeField)))
                .SetValue(script, url);
            var input = new Thread(() => Console.In.ReadToEnd());
            input.Start();

            type.GetMethod("Start", Own).Invoke(script, null);
            while (!input.Join(5))
            {
                while (player._posted.TryDequeue(out Action? next)) next();
                type.GetMethod("Update", Own).Invoke(script, null);
            }
            type.GetMethod("OnDestroy", Own).Invoke(script, null);
        }

        public override void Post(SendOrPostCallback d, object? state) =>
            _posted.Enqueue(() => d(state));
    }
}
