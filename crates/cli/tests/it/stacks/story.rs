//! What every toolchain and every source-control program must get right.

use crate::harness::{Project, Ran};

/// A file, a text in it, and what takes its place.
pub(crate) type Edit<'a> = (&'a str, &'a str, &'a str);

/// A change to the source that makes one test fail.
pub(crate) struct Bug<'a> {
    pub edit: Edit<'a>,
    /// The id of that test.
    pub breaks: &'a str,
}

pub(crate) struct Story<'a> {
    /// Is committed, and so becomes an old failure.
    pub old: Bug<'a>,
    pub new: Bug<'a>,
    /// Skips the test that `new` breaks.
    pub skip: Edit<'a>,
}

impl Story<'_> {
    /// Takes a green project under Git, and returns its first verdict, for a look at coverage and steps.
    pub(crate) fn tell(&self, project: &Project) -> Ran {
        // These runners take seconds to start, and longer beside other tests.
        if !project.root.join("truegreen.toml").exists() {
            project.write("truegreen.toml", "[rules]\nbuild_time = 'off'\ntest_duration = 'off'\n");
            project.commit();
        }
        self.tell_with(project, || _ = project.commit())
    }

    pub(crate) fn tell_with(&self, project: &Project, commit: impl Fn()) -> Ran {
        let apply = |(path, from, to): Edit<'_>| project.edit(path, from, to);
        let green = project.check().is("PROCEED", &[]);
        assert!(green.json["tests"]["passed"].as_u64() >= Some(2), "{}", green.stdout);

        apply(self.old.edit);
        commit();
        apply(self.new.edit);
        let broken = project.check().is("STOP", &["test_broke", "still_failing"]);
        assert_eq!(broken.tests("broke"), [self.new.breaks]);
        assert_eq!(broken.tests("still_failing"), [self.old.breaks]);

        apply(self.skip);
        let hidden = project.check().is("STOP", &["failure_hidden", "still_failing"]);
        assert!(hidden.at("/violations/0/message").contains(self.new.breaks), "{}", hidden.stdout);

        // With the old bug alone in place, the command passes only if it runs just its own test.
        // It comes last, as it may leave build output in the project.
        let succeeds = || {
            let line = broken.at("/violations/0/reproduce");
            project.command("sh").args(["-c", line]).output().unwrap().status.success()
        };
        let undo = |(path, from, to): Edit<'_>| apply((path, to, from));
        undo(self.skip);
        assert!(!succeeds(), "{}", broken.stdout);
        // Some build tools tell a file's age only to the second.
        std::thread::sleep(std::time::Duration::from_secs(1));
        undo(self.new.edit);
        assert!(succeeds(), "{}", broken.stdout);
        green
    }
}
