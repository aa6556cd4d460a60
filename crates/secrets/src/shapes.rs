//! Credentials that their format gives away, wherever they stand.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::value;

const TOKENS: &[(&str, &str)] = &[
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}"),
    ("a GitLab token", r"gl(?:pat|ptt|rt|dt|cbt)-[A-Za-z0-9_-]{20,}"),
    ("an AWS access key", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?-u:\b)"),
    (
        "a Google credential",
        r"AIza[A-Za-z0-9_-]{35}|ya29\.[A-Za-z0-9_-]{30,}|GOCSPX-[A-Za-z0-9_-]{20,}",
    ),
    ("a Slack token", r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{10,}"),
    ("a Slack webhook", r"hooks\.slack\.com/services/T[A-Z0-9]+/B[A-Z0-9]+/[A-Za-z0-9]{20,}"),
    ("a Stripe key", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}"),
    ("an API key", r"sk-(?:ant|proj|svcacct|admin|or)-[A-Za-z0-9_-]{20,}|sk-[A-Za-z0-9]{32,}"),
    ("an npm token", r"npm_[A-Za-z0-9]{36}"),
    ("a PyPI token", r"pypi-AgE[A-Za-z0-9_-]{30,}"),
    ("a Hugging Face token", r"hf_[A-Za-z0-9]{30,}"),
    ("a Docker token", r"dckr_pat_[A-Za-z0-9_-]{20,}"),
    ("a DigitalOcean token", r"do[opr]_v1_[a-f0-9]{64}"),
    ("a SendGrid key", r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{40,}"),
    (
        "a HashiCorp token",
        r"hv[sb]\.[A-Za-z0-9_-]{24,}|[A-Za-z0-9]{14}\.atlasv1\.[A-Za-z0-9_=-]{40,}",
    ),
    ("an Atlassian token", r"ATATT3[A-Za-z0-9_=-]{60,}"),
    ("a Databricks token", r"dapi[a-f0-9]{32}"),
    ("a Discord webhook", r"discord(?:app)?\.com/api/webhooks/[0-9]{17,}/[A-Za-z0-9_-]{60,}"),
    ("a Doppler token", r"dp\.(?:pt|st|sa|ct)\.(?:[a-z0-9_-]+\.)?[A-Za-z0-9]{40,}"),
    ("a Grafana token", r"glsa_[A-Za-z0-9]{32}_[A-Fa-f0-9]{8}"),
    ("a Linear key", r"lin_api_[A-Za-z0-9]{40}"),
    ("a Notion token", r"ntn_[A-Za-z0-9]{40,}"),
    ("a Sentry token", r"sntry[su]_[A-Za-z0-9+/=_]{60,}"),
    ("a Shopify token", r"shp(?:at|ca|pa|ss)_[A-Fa-f0-9]{32}"),
    ("a Supabase token", r"sbp_[a-f0-9]{40}|sb_secret_[A-Za-z0-9_-]{30,}"),
    ("a Tailscale key", r"tskey-[a-z]+-[A-Za-z0-9]{8,}-[A-Za-z0-9]{20,}"),
    ("a Telegram token", r"(?:bot)?[0-9]{8,10}:AA[A-Za-z0-9_-]{33}"),
    ("an API key", r"gsk_[A-Za-z0-9]{50,}|xai-[A-Za-z0-9]{70,}"),
    ("a private key", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    // The headers of PKCS #8, RSA and EC keys in Base64, as a kubeconfig has them.
    (
        "a private key",
        r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF)[A-Za-z0-9+/=]{60,}",
    ),
    ("a JSON Web Token", r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{10,}"),
];

/// One group for each of [`TOKENS`].
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<_> = TOKENS.iter().map(|(_, shape)| format!("({shape})")).collect();
    Regex::new(&format!(r"(?:(?-u:\b)|\\[nt]|_)(?:{})", groups.join("|")))
        .expect("the shapes are valid")
});

/// The header alone is only talk about keys. The footer may be cut off, and line ends may be escaped, as in JSON.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let (label, gap, data) =
        ("[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----", r#"(?:\s|\\[rn]|["'>+,])*"#, "[A-Za-z0-9+/=]");
    let headers = format!(r"(?:[A-Za-z-]+: [^\n\\]*{gap})*");
    let pattern = format!(
        "-----BEGIN {label}{gap}{headers}(?:{data}{{16,}}{gap})+(?:(?:{data}+{gap}){{0,2}}-----END {label})?"
    );
    Regex::new(&pattern).expect("the shape is valid")
});

pub(crate) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    let tokens = TOKEN.captures_iter(text).filter_map(|groups| {
        let (token, (what, _)) =
            groups.iter().skip(1).zip(TOKENS).find_map(|(group, row)| Some((group?, row)))?;
        (!value::is_masked(token.as_str())).then(|| (token.range(), *what))
    });
    let keys = PRIVATE_KEY
        .find_iter(text)
        .map(|key| (key.start()..key.start() + key.as_str().trim_end().len(), "a private key"));
    tokens.chain(keys)
}
