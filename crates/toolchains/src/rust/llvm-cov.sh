#!/bin/sh
# Stands in for llvm-cov, and takes `tests` out of the folders that cargo-llvm-cov has it leave out.
for word; do
  shift
  case $word in *'tests|examples|'*) word=${word%%'tests|examples|'*}'examples|'${word#*'tests|examples|'} ;; esac
  set -- "$@" "$word"
done
exec "${TRUEGREEN_LLVM_COV:-$(rustc --print target-libdir)/../bin/llvm-cov}" "$@"
