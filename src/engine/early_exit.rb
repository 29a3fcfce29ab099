# frozen_string_literal: true

# verify has RSpec load this file. A run that an example ends with exit(0) then fails.
runner = Process.pid
at_exit do
  ending = $! # rubocop:disable Style/SpecialGlobalVars
  # Bundler catches an exit, and exits again.
  ending = ending.cause while ending&.cause.is_a?(SystemExit)
  next unless Process.pid == runner && ending.is_a?(SystemExit) && ending.success?
  next unless ending.backtrace.any? { |frame| frame.include?('rspec/core/example') }

  place = ending.backtrace_locations.first
  abort "#{place.path}:#{place.lineno}: error: exit ended RSpec before all examples had run"
end
