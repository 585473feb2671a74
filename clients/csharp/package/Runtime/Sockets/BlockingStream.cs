#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Tickyard
{
    /// <summary>
    /// A socket whose asynchronous calls block. Mono's TLS gives each synchronous call to the
    /// thread pool, where it would hold a thread, or wait behind the game's work. Its asynchronous
    /// calls, over this, run wholly on the caller's thread.
    /// </summary>
    internal sealed class BlockingStream : NetworkStream
    {
        public BlockingStream(Socket socket) : base(socket) { }

        public override Task<int> ReadAsync(
            byte[] buffer, int offset, int count, CancellationToken cancellationToken) =>
            Task.FromResult(Read(buffer, offset, count));

        public override ValueTask<int> ReadAsync(
            Memory<byte> buffer, CancellationToken cancellationToken = default) =>
            // Mono's calls for spans make an extra copy.
            new(MemoryMarshal.TryGetArray<byte>(buffer, out ArraySegment<byte> part)
                ? Read(part.Array!, part.Offset, part.Count)
                : Read(buffer.Span));

        public override Task WriteAsync(
            byte[] buffer, int offset, int count, CancellationToken cancellationToken)
        {
            Write(buffer, offset, count);
            return Task.CompletedTask;
        }

        public override ValueTask WriteAsync(
            ReadOnlyMemory<byte> buffer, CancellationToken cancellationToken = default)
        {
            if (MemoryMarshal.TryGetArray(buffer, out ArraySegment<byte> part))
                Write(part.Array!, part.Offset, part.Count);
            else
                Write(buffer.Span);
            return default;
        }
    }

    /// <summary>Takes the results of calls that end in a <see cref="BlockingStream"/>.</summary>
    internal static class Blocking
    {
        public static int Wait(this ValueTask<int> task) =>
            task.IsCompleted ? task.Result : task.AsTask().GetAwaiter().GetResult();

        public static void Wait(this ValueTask task) => task.AsTask().GetAwaiter().GetResult();
    }
}
#endif
