%% The actor workloads in Erlang. The rounds and checksums are those of plan.h.
-module(bench_erlang).
-export([main/1, idle/1]).

main([Workload | Arguments]) ->
    spawn(fun() -> timer:sleep(120000), halt(1) end),
    Options = maps:from_list([option(string:split(Text, "=")) || Text <- Arguments]),
    io:format("~.3f~n", [run(Workload, Options)]),
    halt(0).

option([Name, Text]) ->
    case string:to_integer(Text) of
        {Number, ""} -> {list_to_atom(Name), Number};
        _ -> {list_to_atom(Name), list_to_atom(Text)}
    end.

run("rings", #{rings := Rings, members := Members, laps := Laps, ms := Ms}) ->
    Heads = [spawn_ring(Members, node()) || _ <- lists:seq(1, Rings)],
    Checksum = Rings * Members * triangle(Laps),
    direct(fun() -> round(Heads, Members * Laps, Rings, Checksum) end, Rings * Members * Laps, Ms);
run("partner", _) ->
    io:format("ready~n"),
    timer:sleep(infinity);
run("far_pairs", #{partner := Partner, rings := Rings, laps := Laps, ms := Ms}) ->
    true = net_kernel:connect_node(Partner),
    Heads = [spawn_ring(2, Partner) || _ <- lists:seq(1, Rings)],
    Round = fun() -> round(Heads, 2 * Laps, Rings, Rings * 2 * triangle(Laps)) end,
    Cpu = fun() -> cpu_ns() + erpc:call(Partner, fun cpu_ns/0) end,
    direct(Round, Rings * 2 * Laps, Ms, Cpu);
run("fanin", #{senders := Count, each := Each, ms := Ms}) ->
    Director = self(),
    Options = [{message_queue_data, off_heap}, {min_heap_size, 1000}],
    Sink = spawn_opt(fun() -> sink(Director, Count * Each, 0, 0) end, Options),
    Senders = [spawn(fun() -> sender(Sink) end) || _ <- lists:seq(1, Count)],
    direct(fun() -> round(Senders, Each, 1, Count * triangle(Each)) end, Count * Each, Ms);
run("spawn", #{actors := Wanted, measure := Measure}) ->
    Census = atomics:new(2, []),
    persistent_term:put(census, {self(), Census, Wanted}),
    Resident = resident_bytes(),
    Began = now_ns(),
    spawn_idlers(Wanted),
    receive all_started -> ok end,
    Took = now_ns() - Began,
    true = atomics:get(Census, 2) =:= triangle(Wanted),
    true = erlang:system_info(process_count) > Wanted,
    case Measure of
        time -> Took / Wanted;
        bytes -> (resident_bytes() - Resident) / Wanted
    end.

direct(Round, Messages, Ms) ->
    direct(Round, Messages, Ms, fun now_ns/0).

%% The first round warms up, and is not timed.
direct(Round, Messages, Ms, Clock) ->
    Round(),
    Began = Clock(),
    Rounds = repeat(Round, now_ns() + Ms * 1000000, 1),
    (Clock() - Began) / (Rounds * Messages).

repeat(Round, EnoughAt, Rounds) ->
    Round(),
    case now_ns() < EnoughAt of
        true -> repeat(Round, EnoughAt, Rounds + 1);
        false -> Rounds
    end.

round(Starters, Value, Reports, Checksum) ->
    [Starter ! {start, Value} || Starter <- Starters],
    Checksum = lists:sum([receive {report, Sum} -> Sum end || _ <- lists:seq(1, Reports)]).

%% All but the head are on `Node`.
spawn_ring(Members, Node) ->
    Director = self(),
    Head = spawn(fun() -> receive {link, Last} -> member(Director, Last, 0) end end),
    Add = fun(_, Next) -> spawn(Node, fun() -> member(Director, Next, 0) end) end,
    Head ! {link, lists:foldl(Add, Head, lists:seq(2, Members))},
    Head.

member(Director, Next, Sum) ->
    receive
        {start, 0} ->
            Director ! {report, Sum},
            member(Director, Next, 0);
        {start, HopsLeft} ->
            Next ! {start, HopsLeft - 1},
            member(Director, Next, Sum + HopsLeft)
    end.

sender(Sink) ->
    receive {start, Each} -> send_items(Sink, Each) end,
    sender(Sink).

send_items(_, 0) ->
    ok;
send_items(Sink, Value) ->
    Sink ! {item, Value},
    send_items(Sink, Value - 1).

sink(Director, Expected, Expected, Sum) ->
    Director ! {report, Sum},
    sink(Director, Expected, 0, 0);
sink(Director, Expected, Received, Sum) ->
    receive {item, Value} -> sink(Director, Expected, Received + 1, Sum + Value) end.

spawn_idlers(0) ->
    ok;
spawn_idlers(Number) ->
    spawn(fun() -> idler(Number) end),
    spawn_idlers(Number - 1).

idler(Number) ->
    {Spawner, Census, Wanted} = persistent_term:get(census),
    atomics:add(Census, 2, Number),
    case atomics:add_get(Census, 1, 1) of
        Wanted -> Spawner ! all_started;
        _ -> ok
    end,
    erlang:hibernate(?MODULE, idle, [Number]).

idle(Number) ->
    receive {start, _} -> Number end.

triangle(Number) ->
    Number * (Number + 1) div 2.

now_ns() ->
    erlang:monotonic_time(nanosecond).

%% Of all this node's threads. statistics(runtime) leaves out the system's time.
cpu_ns() ->
    Paths = filelib:wildcard("/proc/self/task/*/schedstat"),
    Texts = [Text || Path <- Paths, {ok, Text} <- [file:read_file(Path)]],
    lists:sum([element(1, string:to_integer(Text)) || Text <- Texts]).

resident_bytes() ->
    {ok, Text} = file:read_file("/proc/self/smaps_rollup"),
    {match, [Kibibytes]} = re:run(Text, "Rss: +([0-9]+)", [{capture, [1], list}]),
    list_to_integer(Kibibytes) * 1024.
