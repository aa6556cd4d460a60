//! Ruby: RSpec, through Bundler where there is a Gemfile.

mod rspec;

use truegreen_core::{Files, NotMeasured};

use crate::layout::{self, Folder, file_name};
use crate::script::{Call, make};
use crate::{Detected, Ecosystem};

const NAME: &str = "ruby";

pub(crate) struct Ruby;

impl Ecosystem for Ruby {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["rspec"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let is_manifest =
            |name: &str| matches!(name, ".rspec" | "Gemfile") || name.ends_with(".gemspec");
        let mut roots = layout::folders_with(files, is_manifest);
        if roots.first().is_none_or(|root| !root.is_empty()) {
            roots.insert(0, String::new());
        }
        // A Gemfile alone may be there for Jekyll or fastlane.
        roots.retain(|root| {
            let mut specs = layout::paths_under(files, &layout::join(root, "spec"));
            files.contains(&layout::join(root, ".rspec"))
                || specs.any(|path| self.is_test_file(path))
        });
        roots
    }

    /// The projects, such as a Rails application, whose tests are all for Minitest or test-unit.
    fn unrun_roots(&self, files: &dyn Files) -> Vec<String> {
        let with_specs = self.roots(files);
        let mut roots = layout::folders_with(files, |name| matches!(name, "Gemfile" | "Rakefile"));
        roots.retain(|root| has_minitest(files, root) && !with_specs.contains(root));
        roots
    }

    fn detect(&self, folder: &Folder<'_>, _: Option<&str>) -> Detected {
        let is_bundled = folder.has_at_or_above("Gemfile");
        let (usual, missing) = match is_bundled {
            true => ("bundle exec rspec", folder.lacks("bundle", "run `gem install bundler`")),
            false => ("rspec", folder.lacks("rspec", "run `gem install rspec`")),
        };
        let (mut calls, rest) = make::calls_of(folder, |words| {
            Some(words.iter().position(|word| file_name(word) == "rspec")? + 1)
        });
        calls.extend(calls.is_empty().then(|| Call::of(usual)));
        let mut detected = Detected::default();
        calls.into_iter().for_each(|call| detected.add(rspec::step(folder, call)));
        missing.inspect(|missing| detected.cannot_start(missing));
        detected.add_after_test(&rest);
        if has_minitest(folder.files, folder.root) {
            let why = "only RSpec was detected; give them a step in truegreen.toml";
            detected.not_measured.push(NotMeasured::new("the tests under test/", why));
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        path.ends_with("_spec.rb")
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        // Each installed gem has a file in one of these folders.
        let query = ["-e", "puts RUBY_DESCRIPTION, Gem.path"];
        let ruby = folder.machine.which("ruby");
        let answer = ruby.and_then(|ruby| folder.machine.ask(&ruby, &query, &folder.on_disk()));
        let answer = answer.unwrap_or_default();
        let homes =
            answer.lines().skip(1).map(|home| std::path::Path::new(home).join("specifications"));
        let files = homes.chain([folder.on_disk().join("Gemfile.lock")]);
        let files = files.inspect(|file| folder.machine.consult(file));
        let gems = files.flat_map(|file| match file.is_dir() {
            true => layout::listing(&file),
            false => vec![std::fs::read_to_string(file).unwrap_or_default()],
        });
        truegreen_core::digest(gems.chain([answer.clone()]))
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["Gemfile.lock"]
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &[
            "uninitialized constant",
            "wrong number of arguments",
            "missing keyword",
            "cannot load such file",
        ]
    }
}

fn has_minitest(files: &dyn Files, root: &str) -> bool {
    let folder = layout::join(root, "test");
    let mut names = layout::paths_under(files, &folder).map(file_name);
    names.any(|name| {
        name.ends_with("_test.rb") || name.starts_with("test_") && name.ends_with(".rb")
    })
}
