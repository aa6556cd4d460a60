AllCops:
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 2.7
Metrics/AbcSize:
  Max: 30
