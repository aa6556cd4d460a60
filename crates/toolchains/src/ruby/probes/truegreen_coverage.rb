# frozen_string_literal: true

require 'coverage'

module Truegreen
  # Writes Ruby's own line counts as LCOV.
  module Counts
    OUT = ENV.fetch('TRUEGREEN_OUT', '')
    ROOT = Dir.pwd

    def self.write
      counts = Coverage.peek_result.select { |path, _| own?(path) }
      unloaded = Dir.glob('{app,lib}/**/*.rb', base: ROOT).map { |path| "#{ROOT}/#{path}" } - counts.keys
      records = counts.merge(unloaded.to_h { |path| [path, stub(path)] }).map { |path, count| record(path, count) }
      File.write("#{OUT}/covered/lcov.info", records.join)
    rescue RuntimeError
      File.write("#{OUT}/coverage-trouble", 'the project uses SimpleCov, and did not start it')
    end

    def self.own?(path)
      path.start_with?("#{ROOT}/") && !path.start_with?("#{ROOT}/vendor/")
    end

    # A generator's template may be no Ruby at all.
    def self.stub(path)
      Coverage.line_stub(path)
    rescue SyntaxError
      []
    end

    def self.record(path, count)
      lines = count.is_a?(Hash) ? count.fetch(:lines, []) : count
      hits = lines.each_with_index.map { |times, index| "DA:#{index + 1},#{times}\n" if times }
      "SF:#{path}\n#{hits.join}end_of_record\n"
    end
  end
end

Coverage.start(lines: true) if ENV['TRUEGREEN_COUNTS'] == 'own'
