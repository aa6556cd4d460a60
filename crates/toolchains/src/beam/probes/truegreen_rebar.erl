%% An EUnit listener and a Common Test hook, which append each result to the events file.
-module(truegreen_rebar).

-export([configure/1]).
-export([start/1, init/1, handle_begin/3, handle_end/3, handle_cancel/3, terminate/2]).
-export([id/1, init/2, post_end_per_testcase/5, on_tc_fail/4, on_tc_skip/4, terminate/1]).

%% The project's config, with this module in it and with a build folder of ours.
configure(Config) ->
    Profiles = [{Name, reporting(Own)} || {Name, Own} <- proplists:get_value(profiles, Config, [])],
    Whole = reporting(Config ++ [{eunit_opts, []}, {ct_opts, []}]),
    set(base_dir, os:getenv("TRUEGREEN_BUILD"), set(profiles, Profiles, Whole)).

%% A profile's options displace the project's, so each list of them gets this module.
reporting(Config) ->
    Hooks = fun(Options) -> proplists:get_value(ct_hooks, Options, []) ++ [?MODULE] end,
    Hooked = update(ct_opts, fun(Options) -> set(ct_hooks, Hooks(Options), Options) end, Config),
    update(eunit_opts, fun(Options) -> set(report, {?MODULE, []}, Options) end, Hooked).

update(Key, Change, List) ->
    case lists:keyfind(Key, 1, List) of
        {Key, Value} -> set(Key, Change(Value), List);
        false -> List
    end.

set(Key, Value, List) -> [{Key, Value} | proplists:delete(Key, List)].

%% EUnit. The state holds the open groups, innermost first, and the last test's module.

start(Options) -> eunit_listener:start(?MODULE, Options).

init(_Options) ->
    emit([{event, start}]),
    {[], ''}.

handle_begin(group, Data, {Groups, Module}) -> {[description(Data) | Groups], Module};
handle_begin(test, _Data, State) -> State.

handle_end(group, _Data, {[_ | Groups], Module}) ->
    {Groups, Module};
handle_end(test, Data, State) ->
    case proplists:get_value(status, Data) of
        ok -> eunit_result(Data, passed, "", State);
        {error, Exception} -> eunit_result(Data, failed, shown(raised(Exception)), State);
        %% EUnit "skips" a test whose module or function does not exist.
        {skipped, Reason} -> eunit_result(Data, failed, shown(Reason), State)
    end.

handle_cancel(test, Data, State) ->
    eunit_result(Data, failed, shown(cause(Data)), State);
handle_cancel(group, Data, {[_ | Outer] = Groups, Module}) ->
    case {proplists:get_value(id, Data), cause(Data)} of
        {[], _} -> emit([{event, trouble}, {message, "EUnit gave up before the end of its tests"}]);
        {_, cancelled} -> ok;
        {_, Cause} -> suite_failure(module_among(Groups, Module), [], Cause)
    end,
    {Outer, Module}.

terminate({ok, _Totals}, _State) -> finish();
terminate({error, _Reason}, _State) -> ok.

eunit_result(Data, Status, Message, {Groups, _}) ->
    {Module, Function, _Arity} = proplists:get_value(source, Data),
    Titles = [Title || {title, Title} <- lists:reverse([description(Data) | Groups])],
    Line = [{line, Number} || {line, Number} <- Data, Number > 0],
    result(Module, [outer_function(Function) | Titles], Status, Message, Line),
    {Groups, Module}.

%% A generator's tests are funs, whose numbers change with any edit of the module.
outer_function(Function) ->
    re:replace(text(Function), "^-(.+?)/[0-9]+-.*", "\\1", [unicode, {return, binary}]).

description(Data) ->
    Made = "^(module|application|file|directory) ['\"](.*)['\"]$",
    Given = proplists:get_value(desc, Data),
    case Given =/= undefined andalso re:run(text(Given), Made, [{capture, [1, 2], binary}]) of
        false -> none;
        nomatch -> {title, Given};
        {match, [Kind, Name]} -> {Kind, Name}
    end.

module_among(Groups, Otherwise) -> proplists:get_value(<<"module">>, Groups, Otherwise).

cause(Data) ->
    case proplists:get_value(reason, Data) of
        {timeout, _Stack} -> timeout;
        {blame, _Test} -> cut_short_by_a_test;
        undefined -> cancelled;
        {abort, {What, {_, _, _} = Exception}} -> {What, raised(Exception)};
        Other -> without_stack(Other)
    end.

raised({error, undef, [{Module, Function, _Arguments, _Place} | _]}) -> {undef, Module, Function};
raised({Class, Reason, _Stack}) -> {Class, Reason}.

%% Common Test.

id(_Options) -> ?MODULE.

init(_Id, _Options) ->
    emit([{event, start}]),
    {ok, none}.

post_end_per_testcase(Suite, Case, Config, Return, State) ->
    IsBad = is_tuple(Return) andalso Return =/= {} andalso
        lists:member(element(1, Return), [error, fail, failed, skip, 'EXIT', timetrap_timeout]),
    Group = [Name || {name, Name} <- proplists:get_value(tc_group_properties, Config, [])],
    %% A case whose clean-up crashes has still passed.
    HasPassed = not IsBad orelse is_clean_up_failure(Return),
    HasPassed andalso proplists:get_value(tc_status, Config) =:= ok andalso
        result(Suite, Group ++ [Case], passed, "", []),
    {Return, State}.

is_clean_up_failure({failed, {_Suite, end_per_testcase, _Why}}) -> true;
is_clean_up_failure(_Return) -> false.

on_tc_fail(Suite, Test, Reason, State) ->
    case part(Test) of
        test -> result(Suite, names(Test), failed, shown(without_stack(Reason)), []);
        %% Each case behind it is skipped with this reason, and so fails.
        set_up -> ok;
        other -> suite_failure(Suite, names(Test), without_stack(Reason))
    end,
    State.

on_tc_skip(Suite, Test, {Kind, Reason}, State) ->
    Status = if Kind =:= tc_user_skip -> skipped; true -> failed end,
    part(Test) =:= test andalso
        result(Suite, names(Test), Status, shown(without_stack(Reason)), []),
    State.

terminate(_State) -> finish().

names({Case, Group}) -> [Group, Case];
names(Case) -> [Case].

part({Name, _Group}) -> part(Name);
part(Name) when Name =:= init_per_suite; Name =:= init_per_group -> set_up;
part(Name) when Name =:= end_per_suite; Name =:= end_per_group; Name =:= error_in_suite -> other;
part(_Name) -> test.

without_stack({undef, [{_, _, _, _} | _] = Stack}) -> raised({error, undef, Stack});
without_stack({Reason, [{_Module, _Function, _Arity, Place} | _]}) when is_list(Place) -> Reason;
without_stack(Tuple) when is_tuple(Tuple) ->
    list_to_tuple([without_stack(Part) || Part <- tuple_to_list(Tuple)]);
without_stack(Other) -> Other.

%% Both.

result(Module, Names, Status, Message, More) ->
    Own = [{suite, Module}, {file, Module}, {names, {Names}}, {status, Status}, {message, Message}],
    emit([{event, result} | Own] ++ More).

suite_failure(Module, Names, Reason) ->
    result(Module, Names, failed, shown(Reason), [{scope, suite}]).

finish() ->
    is_pid(whereis(cover_server)) andalso lists:foreach(fun write_coverage/1, cover:modules()),
    emit([{event, 'end'}]).

write_coverage(Module) ->
    {ok, Lines} = cover:analyse(Module, calls, line),
    Counts = [io_lib:format("DA:~b,~b~n", [Line, Calls]) || {{_, Line}, Calls} <- Lines, Line > 0],
    append("covered/lcov.info", ["SF:", text(Module), ".erl\n", Counts, "end_of_record\n"]).

shown(Term) -> io_lib:format("~100tP", [Term, 200]).

emit(Fields) ->
    Pairs = [[json(Key), $:, json(Value)] || {Key, Value} <- Fields],
    append("events.jsonl", [${, lists:join($,, Pairs), "}\n"]).

append(Name, Content) ->
    file:write_file(filename:join(os:getenv("TRUEGREEN_OUT"), Name), Content, [append]).

json({List}) -> [$[, lists:join($,, [json(Item) || Item <- List]), $]];
json(Number) when is_integer(Number) -> integer_to_list(Number);
json(Text) -> [$", [escaped(Byte) || <<Byte>> <= text(Text)], $"].

escaped(Byte) when Byte < 32; Byte =:= $"; Byte =:= $\\ -> io_lib:format("\\u~4.16.0b", [Byte]);
escaped(Byte) -> Byte.

text(Atom) when is_atom(Atom) -> atom_to_binary(Atom, utf8);
text(Characters) ->
    case unicode:characters_to_binary(Characters) of
        Valid when is_binary(Valid) -> Valid;
        _ -> unicode:characters_to_binary(Characters, latin1)
    end.
