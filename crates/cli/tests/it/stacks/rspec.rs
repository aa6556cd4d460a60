use super::story::{Bug, Story};
use crate::harness::Project;

const SOURCE: &str = "module Shop\n  def self.tax(amount)\n    amount * 19 / 100\n  end\n\n  \
    def self.fee\n    5\n  end\nend\n";
const SPECS: &str = r#"RSpec.describe Shop do
  describe '.fee' do
    it { expect(Shop.fee).to eq 5 }
  end

  describe '.tax' do
    it('is "19%" (é)') { expect(Shop.tax(0)).to eq 0 }
    it('is "19%" (é)') { expect(Shop.tax(100)).to eq 19 }
  end
end
"#;

fn project() -> Project {
    Project::new(&[
        ("Gemfile", "gem 'rspec'\n"),
        (".rspec", "--require spec_helper\n--fail-fast\n"),
        ("lib/shop.rb", SOURCE),
        ("lib/unused.rb", "puts 1\n"),
        ("spec/spec_helper.rb", "require 'shop'\n"),
        ("spec/shop_spec.rb", SPECS),
    ])
}

#[test]
fn rspec_tells_new_old_and_hidden_failures_apart() {
    require_all!("bundle", "rspec");
    let green = Story {
        old: Bug {
            edit: ("lib/shop.rb", "    5", "    6"),
            breaks: "spec/shop_spec.rb > Shop > .fee > { expect(Shop.fee).to eq 5 }",
        },
        new: Bug {
            edit: ("lib/shop.rb", "* 19", "* 20"),
            breaks: "spec/shop_spec.rb > Shop > .tax > is \"19%\" (é) (2)",
        },
        skip: ("spec/shop_spec.rb", "0 }\n    it(", "0 }\n    xit("),
    }
    .tell(&project());
    assert_eq!(
        green.json["tiers"][0]["metrics"]["lines"],
        serde_json::json!({"covered": 5, "total": 6})
    );
}

#[test]
fn rspec_is_not_green_when_examples_do_not_run() {
    require_all!("bundle", "rspec");
    let project = project();
    project.append("Gemfile", "gem 'absent'\n");
    project.check().is("STOP", &["no_evidence"]).says("run `bundle install`");
    project.edit("Gemfile", "gem 'absent'\n", "");
    project.edit("lib/shop.rb", "amount * 19 / 100", "exit!(0)");
    project.check().is("STOP", &["no_evidence"]);
    let in_the_last_example = "amount.zero? ? 0 : exit(0)";
    project.edit("lib/shop.rb", "exit!(0)", in_the_last_example);
    project.check().is("STOP", &["no_evidence"]);
    project.edit("lib/shop.rb", in_the_last_example, "(");
    project.check().is("STOP", &["test_broke"]).says("syntax error");
    project.edit("lib/shop.rb", "    (", "    0");
    project.append(".rspec", "--example fee\n");
    assert_eq!(project.check().at("/violations/0/rule"), "failure_hidden");
}

#[test]
fn a_projects_own_simplecov_gives_the_coverage() {
    require_all!("rspec");
    let project = project();
    project.sh("rm Gemfile");
    project.edit("spec/spec_helper.rb", "require", "require 'simplecov'\nSimpleCov.start\nrequire");
    project.commit();
    assert_eq!(
        project.check().is("PROCEED", &[]).json["tiers"][0]["metrics"]["lines"]["covered"],
        5
    );
}
