//! The one comment that a gate keeps on a pull request.

use truegreen_core::digest;
use truegreen_render::markdown::{code, markdown};

use crate::job::{Job, PullRequest};
use crate::notify::{Delivery, News};
use crate::{Annotation, Error, Means, Result, Tell};

const PERMISSIONS: &str = "give the job `pull-requests: write`. The token of a fork's pull request, or of Dependabot's, can only read, so there the job's summary stands in";

pub(crate) fn keep(
    pull: &PullRequest,
    news: &News<'_>,
    means: &Means,
    tell: Tell<'_>,
) -> Result<Delivery> {
    let marker = format!("<!-- truegreen {} -->", &digest(news.name)[..8]);
    let job = Job(tell);
    let kept = job.connect().and_then(|github| {
        if github.pull(pull.number)?.head.sha != pull.head.sha {
            let message = "the comment is left to the run of a later push";
            tell(Annotation::notice(message.to_owned()));
            return Ok(Delivery::Skipped);
        }
        github.keep_comment(pull.number, &marker, &text(news, means)).map(|()| Delivery::Sent)
    });
    kept.map_err(|error| Error::of_github(&error, PERMISSIONS))
}

pub(crate) fn text(news: &News<'_>, means: &Means) -> String {
    let page = match &news.verdict {
        Some(verdict) => markdown(verdict),
        None => "## No verdict\n\nThe check ended without one. The job's log says why.".to_owned(),
    };
    let whence = [
        news.name.map(code),
        news.origin.commit.as_deref().map(|commit| format!("commit {}", code(commit))),
        news.origin.link.as_ref().map(|link| format!("[the run]({link})")),
    ];
    let whence = Vec::from_iter(whence.into_iter().flatten()).join(" · ");
    let blocks = [
        Some(page.trim_end().to_owned()),
        how_to_approve(news, means),
        Some(format!("<sub>{whence}</sub>")),
    ];
    Vec::from_iter(blocks.into_iter().flatten()).join("\n\n")
}

/// `None` unless an approval is all that the verdict lacks.
pub(crate) fn how_to_approve(news: &News<'_>, means: &Means) -> Option<String> {
    let verdict = news.verdict.as_ref().filter(|verdict| verdict.approval_required)?;
    if means.are_none() || verdict.violations.iter().any(|violation| violation.rule.is_fixed()) {
        return None;
    }
    let ways = [
        means.label.as_deref().map(|label| format!("by adding the label {} anew", code(label))),
        means.review.then(|| "by an approving review".to_owned()),
    ];
    let ways = Vec::from_iter(ways.into_iter().flatten()).join(", or ");
    Some(format!("If this is intended, a maintainer can approve this commit {ways}."))
}
