# The projects in which the manual's commands are run. Each function fills the current folder.
# shellcheck shell=sh

# The dates are fixed, so that the manual can show a commit's id.
commit() {
  git add -A
  GIT_AUTHOR_DATE=2026-05-14T12:00:00Z GIT_COMMITTER_DATE=${1-2026-05-14T12:00:00Z} git commit -qm Start
}

shop() {
  git init -q -b main
  mkdir tests
  echo 'coverage = false' >truegreen.toml
  printf 'def tax(amount):\n    return amount * 19 // 100\n' >shop.py
  cat >tests/test_shop.py <<'END'
import unittest

import shop


class Shop(unittest.TestCase):
    def test_tax(self):
        self.assertEqual(shop.tax(100), 19)
END
  commit
}

add_fee() {
  printf '\n\ndef fee(count):\n    if count >= 10:\n        return 0\n    return count * 2\n' >>shop.py
  printf '\n    def test_fee(self):\n        self.assertEqual(shop.fee(3), 6)\n' >>tests/test_shop.py
}

with_a_feature() {
  shop
  add_fee
  scripted_agents
}

on_github() {
  with_a_feature
  echo 'MODE=local' >.env
}

# The commands get the variables of $OUTSIDE/variables.
in_a_job() {
  with_a_feature
  echo '{}' >../event.json
  echo "export GITHUB_EVENT_NAME=push GITHUB_EVENT_PATH='$OUTSIDE/event.json'" >../variables
}

tidied() {
  shop
  rm truegreen.toml
  commit
  printf 'RATE = 19\n\n\ndef tax(amount):\n    return amount * RATE // 100\n' >shop.py
}

with_a_floor() {
  shop
  rm truegreen.toml
  printf '| Metric | Threshold | Direction |\n|---|---|---|\n| Changed-line coverage | < 80%% | Floor |\n' >testing-protocol.md
  commit
  add_fee
}

with_two_modules() {
  shop
  printf 'def greeting():\n    return "Hello"\n' >mail.py
  sed 's/shop/mail/; s/Shop/Mail/; s/tax(100), 19/greeting(), "Hello"/; s/tax/greeting/' tests/test_shop.py >tests/test_mail.py
  commit
  printf '\n\nRATE = 19\n' >>shop.py
}

with_a_looser_setting() {
  shop
  printf '[tool.coverage.report]\nfail_under = 95\n' >pyproject.toml
  commit
  printf '[tool.coverage.report]\nfail_under = 80\n' >pyproject.toml
}

with_a_bundle() {
  git init -q -b main
  cat >truegreen.toml <<'END'
[tier.web]
artifacts = { dir = "dist" }
step = [{ name = "build", kind = "build", run = "mkdir -p dist && cp app.js dist" }]
END
  echo dist >.gitignore
  printf '%4096s' '' >app.js
  commit
  truegreen init
  commit
  printf '%8192s' '' >app.js
}

with_a_report() {
  printf '1..5\nok 1\nok 2\nok 3\nok 4\n' >results.tap
}

with_a_failing_gate() {
  shop
  mkdir quality
  printf 'echo "schema.sql: 1 table has no key"\nexit 1\n' >quality/gate.sh
}

skipped_test() {
  git init -q -b main
  mkdir tests
  printf '[tool.pytest.ini_options]\n\n[tool.ruff]\n' >pyproject.toml
  printf 'def days_overdue(due, today):\n    return max(today - due, 0)\n' >terms.py
  cat >tests/test_terms.py <<'END'
import pytest

from terms import days_overdue


@pytest.mark.parametrize("today", [1, 2, 3])
def test_not_yet_due(today):
    assert days_overdue(due=3, today=today) == 0


def test_a_week_overdue():
    assert days_overdue(due=3, today=10) == 7
END
  commit
  sed -i.old 's/today - due/today - due - 1/' terms.py
  sed -i.old 's/^def test_a_week/@pytest.mark.skip(reason="flaky")\
&/' tests/test_terms.py
  rm terms.py.old tests/test_terms.py.old
}

# Each preset's name starts agent.sh, so no host and no model is.
scripted_agents() {
  mkdir -p ~/.config/truegreen
  for name in claude codex gemini opencode; do
    printf '[agents.custom.%s]\ncommand = "sh %s/agent.sh"\n' "$name" "$SCENES"
  done >~/.config/truegreen/config.toml
  printf '#!/bin/sh\nexec sh "%s/agent.sh"\n' "$SCENES" >~/ask.sh
  chmod +x ~/ask.sh
}

with_agents() {
  shop
  scripted_agents
}

with_specs() {
  with_agents
  mkdir specs
  cat >specs/2026-05-14_001_discount.md <<'END'
# Spec: discount

## Summary

A discount for large orders.

## Acceptance Criteria

1. A total of 100 or more loses a tenth.
END
  commit
}

with_a_gap() {
  with_a_feature
  commit "$(date +%s) +0000"
}

with_auto_qcgates() {
  shop
  rm truegreen.toml
  mkdir -p .opencode/skills/test-baselining .opencode/skills/regression-checking .opencode/commands
  touch .opencode/commands/test-baseline.md .opencode/commands/regression-check.md
  cat >testing-protocol.md <<'END'
<baseline_thresholds>
| Metric | Threshold | Direction |
|---|---|---|
| Test count | > 15% change | Any |
</baseline_thresholds>
END
  cat >testing-baseline.xml <<'END'
<TestingBaseline>
    <Metadata><BaselineId>BL-002</BaselineId></Metadata>
    <Backend><UnitTests><Passed>1</Passed><Failed>0</Failed><Total>1</Total></UnitTests></Backend>
</TestingBaseline>
END
  commit
}

with_quality_loop() {
  shop
  mkdir -p quality ~/.agents/skills
  ln -s "$PWD/quality" ~/.agents/skills/agentic-quality-loop
  echo 'python3 -m unittest discover -s tests' >quality/gate.sh
  commit
}

with_guided_learning() {
  shop
  echo '{"plugin": [["opencode-guided-learning", {"ignoredTopics": ["shell aliases"]}]]}' >opencode.json
  commit
}
