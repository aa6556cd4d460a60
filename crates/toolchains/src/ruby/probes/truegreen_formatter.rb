# frozen_string_literal: true

require 'json'

# What truegreen loads into a run of RSpec.
module Truegreen
  # Gives each example a name that is the same whether it passes, fails, is skipped or moves.
  class Names
    def initialize(groups)
      @seen = Hash.new(0)
      @known = groups.flat_map(&:descendants).flat_map(&:examples).to_h { |example| [example, name(example)] }
    end

    # @return [Array(String, Array<String>)] the example's file, and its groups' and its own words
    def of(example)
      @known[example] ||= name(example)
    end

    private

    def name(example)
      file = example.metadata[:rerun_file_path].delete_prefix('./')
      words = [*example.example_group.parent_groups.reverse.map(&:description), own_words(example)]
      words = words.map { |text| Truegreen.readable(text).gsub(/0x\h{8,}/, '0x') }
      count = @seen[[file, words]] += 1
      [file, count == 1 ? words : [*words[0..-2], "#{words.last} (#{count})"]]
    end

    # RSpec describes `it { ... }` by its last matcher, or by its line if that never ran.
    def own_words(example)
      return example.metadata[:description] unless example.metadata[:description].empty?

      path, line = example.metadata.values_at(:absolute_file_path, :line_number)
      first, second = File.binread(path).lines[line - 1, 2].map(&:strip)
      first[/\{.*/] || second || first
    rescue SystemCallError, NoMethodError
      'example'
    end
  end

  # Writes the events that truegreen reads, one JSON object to a line.
  class Formatter
    RSpec::Core::Formatters.register self, :start, :example_finished, :dump_summary

    # Read now, as examples may change the environment or fake the file system.
    OUT = ENV.fetch('TRUEGREEN_OUT')
    EVENTS = File.open("#{OUT}/events.jsonl", 'a').tap { |file| file.sync = true }
    WANTED = JSON.parse(File.read("#{OUT}/wanted.json", encoding: 'UTF-8'))

    def initialize(_output); end

    def start(notification)
      emit(event: 'start')
      emit(event: 'trouble', message: 'a dry run runs no example') if RSpec.configuration.dry_run?
      RSpec.configuration.example_status_persistence_file_path = nil
      SimpleCov.coverage_dir("#{OUT}/simplecov") if defined?(SimpleCov.coverage_dir)
      @names = Names.new(RSpec.world.example_groups)
      @left = notification.count - (WANTED.empty? ? 0 : drop_unwanted)
    end

    def example_finished(notification)
      @left -= 1
      example = notification.example
      result = example.execution_result
      suite, names = @names.of(example)
      status = result.status == :pending ? 'skipped' : result.status
      message = result.exception ? describe(result.exception, suite) : result.pending_message
      emit(event: 'result', suite: suite, names: names, status: status, file: suite, line: line_of(example),
           message: Truegreen.readable(message))
    end

    def dump_summary(_summary)
      emit(event: 'result', suite: '', scope: 'suite', status: 'failed') if RSpec.world.non_example_failure
      Counts.write if defined?(Counts)
      # RSpec sums up even after an example has called `exit`, and counts that one as run.
      emit(event: 'end') if RSpec.world.non_example_failure || @left <= 0
    end

    private

    def emit(**fields)
      EVENTS.puts(JSON.generate(fields))
    end

    # @return [Integer] how many examples were dropped
    def drop_unwanted
      RSpec.world.example_groups.flat_map(&:descendants).sum do |group|
        examples = RSpec.world.filtered_examples[group]
        examples.size - examples.keep_if { |example| wanted?(*@names.of(example)) }.size
      end
    end

    def wanted?(suite, names)
      WANTED.any? { |file, words| file == suite && [[], names].include?(words) }
    end

    # For a shared example, the line that includes it.
    def line_of(example)
      example.location_rerun_argument[/:(\d+)\z/, 1]&.to_i
    end

    def describe(error, suite)
      frame = error.backtrace&.find { |line| line.include?(suite) }
      kind = error.class.to_s.start_with?('RSpec::') ? '' : "#{error.class}: "
      "#{kind}#{Truegreen.readable(error.message).strip}\n#{frame&.sub(/:in .*/, '')}"
    end
  end

  def self.readable(text)
    text.to_s.dup.force_encoding('UTF-8').scrub
  end
end
