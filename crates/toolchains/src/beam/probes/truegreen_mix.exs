# Runs Mix with a formatter that appends each result to the events file.

defmodule Truegreen.Formatter do
  use GenServer

  @root File.cwd!()
  @out System.fetch_env!("TRUEGREEN_OUT")

  def emit(fields), do: append("events.jsonl", [json(Map.new(fields)), ?\n])

  @impl true
  def init(_options) do
    emit(event: :start)
    {:ok, %{}}
  end

  @impl true
  def handle_cast({:module_started, module}, examples) do
    {:noreply, Map.merge(examples, numbered_examples(module))}
  end

  def handle_cast({:test_finished, test}, examples) do
    file = Path.relative_to(test.tags.file, @root)
    own = Map.get(examples, {test.module, test.name}) || own_name(test)
    names = [module_name(test.module, file), test.tags[:describe], own, parameters(test)]
    {status, message} = outcome(test)

    emit(
      event: :result,
      suite: file,
      names: Enum.reject(names, &is_nil/1),
      status: status,
      message: message,
      file: file,
      line: test.tags.line
    )

    {:noreply, examples}
  end

  def handle_cast({:module_finished, %{state: {:failed, failures}} = module}, examples) do
    # A failed `setup_all` has failed each test already. Its `on_exit` has not.
    unless Enum.any?(module.tests, &match?({:invalid, _}, &1.state)) or module.tests == [] do
      suite = Path.relative_to(hd(module.tests).tags.file, @root)
      emit(event: :result, suite: suite, scope: :suite, status: :failed, message: why(failures))
    end

    {:noreply, examples}
  end

  def handle_cast(:max_failures_reached, examples) do
    emit(event: :trouble, message: "ExUnit stopped at its limit of failures")
    {:noreply, examples}
  end

  def handle_cast({:suite_finished, _times}, examples) do
    if File.dir?(Path.join(@out, "covered")), do: write_coverage()
    emit(event: :end)
    {:noreply, examples}
  end

  def handle_cast(_event, examples), do: {:noreply, examples}

  # ExUnit numbers doctests across their module, so that a new one would rename those after it.
  defp numbered_examples(module) do
    parts = &Regex.run(~r/^(doctest .*) \((\d+)\)$/, to_string(&1.name), capture: :all_but_first)

    for(test <- module.tests, [subject, number] <- [parts.(test)], do: {subject, number, test})
    |> Enum.sort_by(fn {_, number, _} -> String.to_integer(number) end)
    |> Enum.group_by(&elem(&1, 0), &elem(&1, 2))
    |> Enum.flat_map(fn {subject, tests} ->
      for {test, rank} <- Enum.with_index(tests, 1),
          do: {{test.module, test.name}, "#{subject} (#{rank})"}
    end)
    |> Map.new()
  end

  defp own_name(test) do
    prefix = Enum.join(Enum.reject([test.tags.test_type, test.tags[:describe]], &is_nil/1), " ")
    String.replace_prefix(to_string(test.name), prefix <> " ", "")
  end

  # The file's name stands for the module that is named after it.
  defp module_name(module, file) do
    own = module |> inspect() |> String.split(".") |> List.last() |> Macro.underscore()
    if own != Path.basename(file, ".exs"), do: inspect(module)
  end

  defp parameters(%{parameters: given}) when map_size(given) > 0, do: inspect(given)
  defp parameters(_test), do: nil

  defp outcome(%{state: nil}), do: {:passed, ""}
  defp outcome(%{state: {:failed, failures}}), do: {:failed, why(failures)}
  defp outcome(%{state: {:invalid, %{state: {_, failures}}}}), do: {:failed, why(failures)}
  defp outcome(%{state: {_skipped_or_excluded, reason}}), do: {:skipped, to_string(reason)}

  defp why(failures) do
    Enum.map_join(failures, "\n", fn
      {_kind, %ExUnit.AssertionError{} = error, _stack} -> String.trim(Exception.message(error))
      {kind, reason, stack} -> Exception.format_banner(kind, reason, stack)
    end)
  end

  defp write_coverage do
    for module <- :cover.modules(),
        {:file, beam} <- [:cover.is_compiled(module)],
        {:ok, {_, [compile_info: info]}} <- [:beam_lib.chunks(beam, [:compile_info])],
        {:ok, lines} <- [:cover.analyse(module, :calls, :line)] do
      counts = for {{_, line}, calls} <- lines, line > 0, do: "DA:#{line},#{calls}\n"
      append("covered/lcov.info", ["SF:#{info[:source]}\n", counts, "end_of_record\n"])
    end
  end

  defp append(name, content), do: File.write!(Path.join(@out, name), content, [:append])

  defp json(%{} = map),
    do: [
      ?{,
      Enum.map_intersperse(map, ?,, fn {key, value} -> [json(key), ?:, json(value)] end),
      ?}
    ]

  defp json(list) when is_list(list), do: [?[, Enum.map_intersperse(list, ?,, &json/1), ?]]
  defp json(number) when is_integer(number), do: to_string(number)
  defp json(text), do: [?", Enum.map(String.codepoints(to_string(text)), &escaped/1), ?"]

  defp escaped(<<byte>>) when byte < 32 or byte > 126 or byte in [?", ?\\],
    do: "\\u00" <> Base.encode16(<<byte>>)

  defp escaped(character), do: character
end

# An umbrella runs ExUnit once for each app. This outer pair shows that Mix got through them all.
Truegreen.Formatter.emit(event: :start)
Mix.start()
Mix.CLI.main()
Truegreen.Formatter.emit(event: :end)
