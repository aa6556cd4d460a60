# Plays every role of the manual's workflows, in place of a model. It adds a discount, or a test of the fee.
# shellcheck shell=sh
prompt=$(cat)

a_test() {
  printf 'import unittest\n\nimport shop\n\n\nclass Edge(unittest.TestCase):\n    def test_%s(self):\n' "$1"
  printf '        self.assertEqual(shop.%s)\n' "$2"
}

case $TRUEGREEN_ROLE in
  refiner)
    case $prompt in
      *acceptance_criteria*)
        echo '{"summary": "A discount for large orders.", "inputs": "A total.", "outputs": "The new total.",
          "behavior": "Takes a tenth off.", "edge_cases": ["A total of 100 is large."], "examples": "200 becomes 180.",
          "acceptance_criteria": ["A total of 100 or more loses a tenth."]}'
        ;;
      *) echo '{"questions": [], "edge_cases": []}' ;;
    esac
    ;;
  analyst) echo '{"items": [{"number": 1, "class": "MISSING"}]}' ;;
  test-writer)
    if [ -d snapshot ]; then
      a_test ten_ship_free 'fee(10), 0' >snapshot/tests/test_fee.py
      echo '{"result": "tests", "files": ["tests/test_fee.py"], "title": "Test free shipping",
        "risk": "Ten items ship free.", "why": "An off-by-one would overcharge."}'
    else
      printf 'def discount(total):\n    raise NotImplementedError\n' >offers.py
      a_test large 'discount(200), 180' | sed 's/shop/offers/' >tests/test_offers.py
      echo '{"items": [{"number": 1, "tests": ["test_large"]}]}'
    fi
    ;;
  test-reviewer) echo '{"problems": []}' ;;
  implementer)
    printf 'def discount(total):\n    return total * 9 // 10 if total >= 100 else total\n' >offers.py
    echo '{}'
    ;;
  reviewer)
    case $prompt in
      *rulings*) echo '{"rulings": [{"finding": 1, "resolved": true, "reason": "A count of -1 now gives 0."}]}' ;;
      *'return count * 2'*)
        echo '{"findings": [{"severity": "severe", "path": "shop.py", "line": 8, "problem": "A fee can be negative.",
          "failure_scenario": "A count of -1 gives -2."}], "ideas": ["Name the constant."]}'
        ;;
      *) echo '{"findings": [], "ideas": []}' ;;
    esac
    ;;
  author)
    mended=$(sed 's/return count \* 2/return max(count, 0) * 2/' shop.py)
    echo "$mended" >shop.py
    echo '{"responses": [{"finding": 1, "stance": "accept", "reason": "It can."}]}'
    ;;
  *) echo '{}' ;;
esac
