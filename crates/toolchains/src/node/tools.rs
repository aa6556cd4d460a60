//! Every test runner that a package may call, and which of them it does.

use super::runners::{self, Framework, WRAPPERS};
use super::{Package, angular, browser, bun, playwright, web_test_runner};
use crate::layout::file_name;
use crate::script::{Call, Command};
use crate::{Detected, deno};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Common(Framework),
    Bun,
    Deno,
    Playwright,
    Angular,
    Karma,
    WebTestRunner,
    Testem,
}

/// Each with its value of `toolchain`, and its call where no script has one.
const OTHERS: [(Tool, &str, &str); 6] = [
    (Tool::Bun, "bun", "bun test"),
    (Tool::Playwright, "playwright", "playwright test"),
    (Tool::Angular, "angular", "ng test"),
    (Tool::Karma, "karma", "karma start"),
    (Tool::WebTestRunner, "web-test-runner", "web-test-runner"),
    (Tool::Testem, "testem", "testem ci"),
];

impl Tool {
    pub(super) fn named(name: &str) -> Option<Self> {
        let other = OTHERS.into_iter().find(|(_, own, _)| *own == name).map(|(tool, ..)| tool);
        other.or_else(|| Framework::named(name).map(Self::Common))
    }

    /// The runner that a command starts, and where the runner's own arguments begin.
    pub(super) fn called_by(package: &Package<'_>, command: &Command) -> Option<(Self, usize)> {
        let (first, words) = (command.assignments(), command.values());
        let reach = if WRAPPERS.contains(&command.program()) { words.len() } else { first + 1 };
        let other = (first..reach.min(words.len())).find_map(|at| {
            let mut rest = words.iter().enumerate().skip(at + 1);
            let verb = rest.find(|(_, word)| !word.starts_with('-'));
            let (end, verb) = verb.map_or((at + 1, ""), |(at, verb)| (at + 1, *verb));
            Some(match (file_name(words[at]), verb) {
                ("bun", "test") => (Self::Bun, end),
                ("deno", "test") => (Self::Deno, end),
                ("playwright", "test") => (Self::Playwright, end),
                ("ng", "test") if angular::runner(package).is_some() => (Self::Angular, end),
                ("karma", "start") => (Self::Karma, end),
                ("wtr" | "web-test-runner", _) => (Self::WebTestRunner, at + 1),
                ("ember", "test" | "exam") | ("testem", "ci") => (Self::Testem, end),
                ("testem", "") => (Self::Testem, end),
                ("vue-cli-service", "test:unit")
                    if package.depends_on("@vue/cli-plugin-unit-jest") =>
                {
                    (Self::Common(Framework::Jest), end)
                }
                _ => return None,
            })
        });
        other.or_else(|| Framework::called_by(command).map(|(it, at)| (Self::Common(it), at)))
    }

    /// The runner of a package that has no test script. Playwright is looked for beside any.
    pub(super) fn used_in(package: &Package<'_>) -> Option<Self> {
        let by_settings = [
            (Self::Karma, "karma.conf."),
            (Self::WebTestRunner, "web-test-runner.config."),
            (Self::Testem, "testem."),
        ];
        let is_set_up = |(_, settings): &(Self, &str)| package.has_settings(&[settings]);
        let common = Framework::used_in(package).map(Self::Common);
        // Angular compiles the tests for whichever runner it uses.
        (angular::runner(package).map(|_| Self::Angular))
            .or(common)
            .or_else(|| by_settings.into_iter().find(is_set_up).map(|(tool, _)| tool))
            .or_else(|| bun::is_used_in(package).then_some(Self::Bun))
    }

    /// Whether, at a workspace's root, it runs the members' unit tests too.
    pub(super) fn collects_from_all(self) -> bool {
        matches!(self, Self::Common(_) | Self::Bun | Self::Deno)
    }

    pub(super) fn default_call(self) -> Call {
        match (self, OTHERS.into_iter().find(|(tool, ..)| *tool == self)) {
            (Self::Common(framework), _) => framework.default_call(),
            (_, other) => Call::of(other.map_or("deno test", |(.., call)| call)),
        }
    }

    pub(super) fn add_step(self, to: &mut Detected, package: &Package<'_>, call: Call) {
        match self {
            Self::Common(framework) => runners::add_step(to, package, framework, call),
            Self::Bun => to.add(bun::step(package, call)),
            Self::Deno => {
                deno::add_test_steps(to, package.folder, call, &package.invocation("test", ""));
            }
            Self::Playwright => to.add(playwright::step(package, call)),
            Self::Angular => angular::add_step(to, package, call),
            Self::Karma => to.add(browser::karma(package, call)),
            Self::WebTestRunner => to.add(web_test_runner::step(package, call)),
            Self::Testem => to.add(browser::testem(package, call)),
        }
    }
}
