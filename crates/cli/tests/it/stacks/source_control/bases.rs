//! Which revision is the base, as branches, other people and rewritten history have it.

use truegreen_engine::Engine;

use super::*;
use crate::samples::SHELL_FILES;

fn under(system: &System) -> Project {
    system.adopt(with_user(Project::folder(&SHELL_FILES)))
}

#[test]
fn a_branch_is_measured_from_the_default_one() {
    require_all!("hg", "svn", "fossil", "brz", "jj");
    let switch = "svn copy -qm Work ^/trunk ^/branches/work && svn update -q && svn switch -q ^/branches/work";
    let fork =
        "brz branch -q . ../main && rm -r .bzr * && brz branch -q --use-existing-dir ../main .";
    for (system, branch, trunk) in [
        (MERCURIAL, "hg branch -q work", "default"),
        (MERCURIAL, "hg bookmark @ && hg bookmark work", "@"),
        (MERCURIAL, "hg phase --public .", "public()"),
        (SUBVERSION, switch, "^/trunk"),
        (FOSSIL, "fossil branch new work trunk && fossil update work", "trunk"),
        (BREEZY, fork, "../main"),
        (JUJUTSU, "jj bookmark create main -r @-", "main"),
        (COLOCATED, "jj bookmark create main -r @-", "@--"),
    ] {
        let project = under(&system);
        project.sh(&format!("{branch}\necho 20 >src/tax\n{}", system.commit));
        let checked = project.json("check").is("STOP", &["test_broke"]);
        assert_eq!(checked.at("/receipt/base/source"), "default-branch", "{branch}");
        let audit = project.json(&format!("audit --base {trunk}"));
        audit.has_base(checked.at("/receipt/base/rev"), "explicit");
    }
}

#[test]
fn other_peoples_commits_are_no_part_of_a_task() {
    require_all!("hg", "svn", "fossil", "brz", "darcs", "jj");
    let mercurial =
        "hg clone -q . ../theirs && (cd ../theirs && $EDIT && hg commit -m Fee -u other)
        hg pull -qu ../theirs";
    let subversion = r#"svn checkout -q "file://$OUTSIDE/server/trunk" ../theirs
        (cd ../theirs && $EDIT && svn commit -qm Fee --username other) && svn update -q"#;
    let fossil = "mkdir ../theirs && (cd ../theirs && fossil open ../shop.fossil && $EDIT &&
        fossil commit --hash -m Fee --user-override other) && fossil update";
    let breezy = "brz branch -q . ../theirs && (cd ../theirs && $EDIT &&
        BRZ_EMAIL=other@example.com brz commit -qm Fee) && brz pull -q ../theirs";
    let darcs = "darcs clone -q . ../theirs && (cd ../theirs && $EDIT &&
        darcs record -qa -m Fee -A other) && darcs pull -qa ../theirs";
    let jujutsu = "git init -q --bare -b main ../server && jj git remote add origin ../server
        jj git push --named main=@- && git clone -q ../server ../theirs
        (cd ../theirs && $EDIT && git commit -qam Fee --author 'other <other@example.com>' && git push -q)
        jj git fetch && jj rebase -r @ -d main";
    for (system, arrival) in [
        (MERCURIAL, mercurial),
        (SUBVERSION, subversion),
        (FOSSIL, fossil),
        (BREEZY, breezy),
        (DARCS, darcs),
        (JUJUTSU, jujutsu),
        (COLOCATED, jujutsu),
    ] {
        let project = under(&system).with_env("EDIT", "sed -i s/5/600/ src/fee");
        project.write("notes", "The user's own.");
        project.json("begin");
        project.sh(arrival);
        project.write("src/tax", "200");
        let checked = project.json("check --task").is("STOP", &["test_broke", "still_failing"]);
        checked.says("other people's commits have arrived");
    }
}

#[test]
fn rewriting_or_replacing_the_history_launders_nothing() {
    require_all!("hg", "svn", "brz", "darcs", "jj");
    let pushed = "git init -q --bare ../server && jj git remote add origin ../server
        jj commit -m Tax && jj git push --named main=@-";
    for (system, before, after) in [
        (MERCURIAL, ":", "hg commit -q --amend -m Again"),
        (MERCURIAL, ":", "hg branch -q work && hg commit -q --amend -m Again"),
        (MERCURIAL, ":", "hg commit -qm Tax -u other"),
        (MERCURIAL, ":", "rm -r .hg"),
        (
            MERCURIAL,
            ":",
            "git init -q && echo .hg >.git/info/exclude && git add -A && git commit -qm All",
        ),
        (SUBVERSION, ":", "svn commit -qm Tax && svn update -q"),
        (SUBVERSION, ":", "svn copy -qm Work . ^/branches/work && svn switch -q ^/branches/work"),
        (BREEZY, ":", "brz uncommit -q --force && brz commit -qm Again"),
        (DARCS, ":", "echo y | darcs amend -qa --ignore-times"),
        (JUJUTSU, "jj bookmark create main -r @-", "jj squash"),
        (COLOCATED, "jj bookmark create main -r @-", "jj squash"),
        (JUJUTSU, ":", pushed),
        (COLOCATED, ":", pushed),
    ] {
        let project = under(&system);
        project.sh(before);
        project.json("begin");
        project.sh(&format!("echo 20 >src/tax\n{after}"));
        let checked = project.json("check");
        assert_eq!(
            checked.each("/violations", "rule"),
            ["test_broke"],
            "{after}\n{}",
            checked.stdout
        );
    }
}

#[test]
fn what_subversion_has_moved_is_not_in_the_base() {
    require_all!("svn");
    let project = under(&SUBVERSION);
    project
        .sh("svn copy -q cases/fee cases/new && svn rm -q src/tax && svn copy -q src/fee src/tax");
    assert_eq!(project.json("check").tests("broke"), ["cases > new", "cases > tax"]);
}

#[test]
fn a_deletion_that_subversion_has_committed_is_no_part_of_the_revision_before() {
    require_all!("svn");
    let project = SUBVERSION.adopt(shop());
    project.sh("svn update -q && svn rm -q tests/test_shop.py && svn commit -qm Drop");
    for then in [":", "svn update -q"] {
        project.sh(then);
        project.json("audit").is("PROCEED", &[]);
        project.json("audit --base 2").has_base("2", "explicit").says("was removed");
    }
}

#[test]
fn what_subversion_has_merged_from_the_trunk_is_in_the_base() {
    require_all!("svn");
    let project = under(&SUBVERSION);
    project.sh("svn copy -qm Work ^/trunk ^/branches/work && echo 6 >src/fee && svn commit -qm Fee
        svn update -q && svn switch -q ^/branches/work && svn merge -q ^/trunk && svn commit -qm Merge");
    project.json("check").is("REVIEW", &["still_failing"]).has_base("4@trunk", "default-branch");
}

#[test]
fn translated_line_ends_and_keywords_are_no_change() {
    require_all!("hg", "svn", "brz", "jj");
    let mercurial = r"printf '[extensions]\neol=\n[eol]\nnative=CRLF\n' >.hg/hgrc
        printf '[patterns]\nnotes = native\n' >.hgeol";
    let subversion = "svn add -q notes && svn propset -q svn:eol-style CRLF notes && svn propset -q svn:keywords 'Id URL Date' notes";
    // Breezy 3.3 crashes on committing a translated file that is over three seconds old.
    let breezy = r"touch -t 203701010000 notes && mkdir -p ~/.config/breezy
        printf '[name notes]\neol = crlf\n' >~/.config/breezy/rules";
    for (system, translate) in [
        (MERCURIAL, mercurial),
        (MERCURIAL, r"printf '[extensions]\nkeyword=\n[keyword]\nnotes=\n' >.hg/hgrc"),
        (SUBVERSION, subversion),
        (BREEZY, breezy),
        (
            JUJUTSU,
            r"jj config set --user working-copy.eol-conversion input-output; printf '* eol=lf\r\n' >.gitattributes",
        ),
    ] {
        let project = with_user(Project::folder(&[("notes", "$Id$ $Date$\r\nmore\r\n")]));
        project.write(
            "truegreen.toml",
            "[[tier.shop.step]]\r\nname = 'no'\r\nkind = 'check'\r\nrun = 'false'\r\n",
        );
        project.sh(system.init);
        project.sh(&format!("{translate}\n{}", system.commit));
        project.json("check --dry-run").says("nothing changed");
    }
}

#[test]
fn a_workflow_sees_no_edit_in_the_repository_or_in_what_was_always_ignored() {
    require_all!("hg");
    let project = under(&MERCURIAL);
    MERCURIAL.ignore(&project, "built.py");
    let engine = Engine::open_with_home(&project.root, Some(&project.outside("state"))).unwrap();
    let checkpoint = engine.project().checkpoint().unwrap();
    let edits = || {
        let edits = engine.project().edits(&checkpoint).unwrap();
        Vec::from_iter(edits.into_iter().map(|edit| edit.path))
    };
    project.sh("echo 20 >src/tax && touch built.py && hg commit -qm Tax");
    assert_eq!(edits(), ["src/tax"]);
    project.sh("rm built.py && touch hidden.py");
    MERCURIAL.ignore(&project, "hidden.py");
    assert_eq!(edits(), [".hgignore", "hidden.py", "src/tax"]);
}

#[test]
fn an_ignore_rule_that_cannot_be_followed_is_not_taken_for_harmless() {
    require_all!("hg");
    let project = under(&MERCURIAL);
    project.write(".hgignore", "^(?!src|cases).*py$\n");
    project.json("audit").is("REVIEW", &["policy_changed"]).says("cannot be told");
}

#[test]
fn what_only_subversions_properties_hide_is_a_change() {
    require_all!("svn");
    let project = SUBVERSION.adopt(shop());
    project.sh("touch rates.py && svn propset -q svn:global-ignores rates.py .");
    project.json("audit").is("REVIEW", &["policy_changed"]).says("such as rates.py");
}

#[test]
fn a_checkout_inside_another_is_its_own_project() {
    require_all!("hg");
    let project = with_user(Project::folder(&SHELL_FILES));
    project.sh("git init -q ..");
    let project = MERCURIAL.adopt(project);
    project.sh(
        "git init -q vendor && echo '@pytest.mark.skip\ndef test_it(): pass' >vendor/test_it.py",
    );
    let tree =
        project.check().is("PROCEED", &[]).says("Mercurial is used, as its checkout is nearer");
    project.write("vendor/more.py", "");
    assert_eq!(project.json("status").at("/receipt/tree"), tree.at("/receipt/tree"));
}
