using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;
using static Tickyard.Tests.Text;

namespace Tickyard.Tests
{
    /// <summary>
    /// The C# client behind the lines of remote.mjs, in a frame loop. It exits if a callback comes
    /// anywhere but within a call from that loop, so every case checks that too.
    /// </summary>
    internal sealed class Puppet
    {
        [ThreadStatic]
        private static bool _mayCallBack;

        private static readonly ManualResetEventSlim Unhogged = new();

        private readonly ConcurrentQueue<Action> _work = new();
        private readonly Dictionary<string, TickyardClient> _clients = new();
        private readonly List<TickyardClient> _polled = new();
        private readonly Dictionary<string, CancellationTokenSource> _cancellers = new();
        private readonly Dictionary<string, string> _causes = new();
        private readonly Dictionary<string, Watcher> _watchers = new();

        public void Run()
        {
            new Thread(ReadLines).Start();
            for (; ; Thread.Sleep(1))
            {
                while (_work.TryDequeue(out Action? next)) next();
                foreach (TickyardClient client in _polled.ToArray()) AllowCallbacks(client.Poll);
            }
        }

        private static void AllowCallbacks(Action call)
        {
            bool before = _mayCallBack;
            _mayCallBack = true;
            call();
            _mayCallBack = before;
        }

        private static void SayFromCallback(string line)
        {
            if (!_mayCallBack) Environment.FailFast($"this came outside Poll: {line}");
            Console.WriteLine(line);
        }

        private static string Failure(string call, Exception error)
        {
            string kind = error switch
            {
                OperationCanceledException => "cancelled",
                ArgumentException => "argument",
                _ => error.GetType().Name.Replace("Exception", ""),
            };
            int status = (int)((error as StatusException)?.Status ?? 0);
            return $"failed {call} {kind} {status} {error.Message.Replace('\n', ' ')}";
        }

        private static async void Answer<T>(string call, Task<T> task, Func<T, object> show)
        {
            Action<string> say = task.IsCompleted ? Console.WriteLine : SayFromCallback;
            try
            {
                say($"ok {call} {show(await task)}");
            }
            catch (Exception error)
            {
                say(Failure(call, error));
            }
        }

        private static ClientOptions OptionsOf(string id, string[] settings)
        {
            var options = new ClientOptions
            {
                OnHandlerError = error => SayFromCallback($"thrown {id} {error.Message}"),
            };
            for (int i = 0; i < settings.Length; i += 2)
            {
                string value = settings[i + 1];
                object _ = settings[i] switch
                {
                    "acknowledgeMs" => options.Acknowledge = Ms(value),
                    "keepAliveMs" => options.KeepAlive = Ms(value),
                    "silenceMs" => options.Silence = Ms(value),
                    "maxRequests" => options.MaxRequests = Number<int>(value),
                    "maxQueuedBytes" => options.MaxQueuedBytes = Number<int>(value),
                    "maxReceivedBytes" => options.MaxReceivedBytes = Number<int>(value),
                    "trusted" => options.TrustedCertificates = Utf8(value),
                    _ => throw new InvalidOperationException($"there is no option {settings[i]}"),
                };
            }
            return options;
        }

        /// <summary>The pool would take minutes to grow past these.</summary>
        private static void HogPool()
        {
            for (int i = 0; i < 1000; i++) ThreadPool.QueueUserWorkItem(_ => Unhogged.Wait());
        }

        private static string Describe(CloseCause cause) =>
            $"{cause.Kind} {(int)cause.Parting} {(int)cause.Status}";

        // In bridge.c, for the WebGL build.
        [DllImport("__Internal")]
        private static extern void BridgeTell(int id, int kind, byte[] bytes, int size);

        private void ReadLines()
        {
            while (Console.ReadLine() is string line) _work.Enqueue(() => Obey(line.Split(' ')));
            Environment.Exit(0);
        }

        private void Obey(string[] words)
        {
            (string call, string verb, string[] args) = (words[0], words[1], words[2..]);
            try
            {
                object? result = ObeyWithoutClient(call, verb, args)
                    ?? Obey(call, verb, args[0], _clients[args[0]], args[1..]);
                if (result is not Task) Console.WriteLine($"ok {call} {result}");
            }
            catch (Exception error)
            {
                Console.WriteLine(Failure(call, error));
            }
        }

        /// <summary>The result, a task that will give its own, or null for another verb.</summary>
        private object? ObeyWithoutClient(string call, string verb, string[] args)
        {
            switch (verb)
            {
                case "connect": return Connect(call, args[0], args[1], args[2..]);
                case "cancel":
                    _cancellers[args[1]].Cancel();
                    return "";
                case "cause": return _causes[args[0]];
                case "replay": return Replay.Play(args);
                case "garbage": return Replay.CountGarbage(args);
                case "write": return Bodies.Write(args[0], args[1]);
                case "copy": return Bodies.Copy(args[0], args[1]);
                case "names":
                    var certificate = new X509Certificate2(Bytes(args[0]));
                    var hosts = args[1..].Where(host => HostNames.Include(certificate, host));
                    return string.Join(" ", hosts);
                case "browser":
                    byte[] bytes = Bytes(args[2]);
                    BridgeTell(Number<int>(args[0]), Number<int>(args[1]), bytes, bytes.Length);
                    return "";
                default: return null;
            }
        }

        private object Obey(
            string call, string verb, string id, TickyardClient client, string[] args)
        {
            switch (verb)
            {
                case "request": return Request(call, client, args);
                case "ping":
                    Answer(call, client.PingAsync(), trip => trip.TotalMilliseconds);
                    return Task.CompletedTask;
                case "spell":
                    Task<string> spelled = client.RequestAsync(Number<ushort>(args[0]),
                        Bodies.OfEveryType(), reply => new BodyReader(reply).ReadText());
                    Answer(call, spelled, text => text);
                    return spelled;
                case "clock":
                    TimeSpan time = client.ServerTime - DateTimeOffset.UnixEpoch;
                    return $"{time.TotalMilliseconds} {client.RoundTrip.TotalMilliseconds}";
                case "unanswered": return $"{client.Unanswered.TotalMilliseconds}";
                case "url": return client.Url;
                case "send": client.Send(Number<ushort>(args[0]), Bytes(args[1])); break;
                case "listen": Listen(id, client, args[0], args.ElementAtOrDefault(1)); break;
                case "watch":
                    if (args.Length > 0)
                        client.World.Entered += _ => throw new InvalidOperationException("planted");
                    _watchers[id] =
                        new(client.World, line => SayFromCallback($"event {id} {line}"));
                    break;
                case "sight": return _watchers[id].Sight();
                case "pause": _polled.Remove(client); break;
                case "unpause": _polled.Add(client); break;
                case "hog": HogPool(); break;
                case "unhog": Unhogged.Set(); break;
                case "close":
                    _polled.Remove(client);
                    AllowCallbacks(client.Dispose);
                    break;
                default: throw new InvalidOperationException($"there is no verb {verb}");
            }
            return "";
        }

        private CancellationToken TokenFor(string call) =>
            (_cancellers[call] = new CancellationTokenSource()).Token;

        private Task Connect(string call, string id, string url, string[] settings) =>
            TickyardClient.ConnectAsync(url, OptionsOf(id, settings), TokenFor(call)).ContinueWith(
                task => _work.Enqueue(() => Adopt(call, id, task)), TaskScheduler.Default);

        private void Adopt(string call, string id, Task<TickyardClient> task)
        {
            string first = task.IsCompletedSuccessfully ? "connected" : "closed";
            Console.WriteLine($"state {id} {first}");
            Answer(call, task, client =>
            {
                _clients[id] = client;
                _polled.Add(client);
                client.Moved += url => SayFromCallback($"moved {id} {url}");
                client.StateChanged += state =>
                {
                    if (client.CloseCause != null) _causes[id] = Describe(client.CloseCause);
                    string name = state.ToString().ToLowerInvariant();
                    SayFromCallback($"state {id} {name} {client.DropReason?.Replace('\n', ' ')}");
                };
                return "";
            });
        }

        private Task<byte[]> Request(string call, TickyardClient client, string[] args)
        {
            (ushort opcode, byte[] body) = (Number<ushort>(args[0]), Bytes(args[1]));
            TimeSpan? timeout = args[2].Length > 0 ? Ms(args[2]) : null;
            CancellationToken token = TokenFor(call);
            if (args[3] == "cancelled") _cancellers[call].Cancel();
            Task<byte[]> reply = args[3] == "misparsed"
                ? client.RequestAsync<byte[]>(
                    opcode, body, _ => throw new FormatException("planted"), timeout, token)
                : client.RequestAsync(opcode, body, timeout, token);
            Answer(call, reply, bytes => Hex(bytes));
            return reply;
        }

        /// <summary>A handler tells of each push, or else misbehaves as it is told.</summary>
        private static void Listen(string id, TickyardClient client, string opcode, string? deed)
        {
            IDisposable? listening = null;
            listening = client.OnPush(Number<ushort>(opcode), body =>
            {
                if (deed == "throw") throw new InvalidOperationException("planted");
                if (deed == "poll") client.Poll();
                if (deed == "once") listening!.Dispose();
                if (deed == "close") client.Dispose();
                SayFromCallback($"push {id} {opcode} {Hex(body)}");
            });
        }
    }
}
