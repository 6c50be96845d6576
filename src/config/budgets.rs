//! `[budgets]`: how large a harness may be, and how fast it may grow.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::shorthand::{Example, Shorthand};
use super::unknown;
use crate::base::label::Label;

const PRODUCT: &str = "product";

type Written = Shorthand<u64, Limit>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    /// The revision that growth is measured from. Without it, that of `--since`.
    pub since: Option<String>,
    /// Registered tools.
    #[schemars(with = "Option<Written>")]
    tools: Option<Spanned<Written>>,
    /// Tools that a fresh install is known to offer.
    #[schemars(with = "Option<Written>")]
    default_tools: Option<Spanned<Written>>,
    /// The high estimate of the first request.
    #[schemars(with = "Option<Written>")]
    prompt_tokens: Option<Spanned<Written>>,
    /// Every prompt and every tool's description and schema, sent by default or not.
    #[schemars(with = "Option<Written>")]
    all_prompt_tokens: Option<Spanned<Written>>,
    /// What the tree's own AGENTS.md, skills and the like load for an agent that works in it.
    #[schemars(with = "Option<Written>")]
    settings_tokens: Option<Spanned<Written>>,
    /// Code lines, by label or for the whole `product`.
    #[schemars(with = "BTreeMap<String, Written>")]
    lines: BTreeMap<Spanned<LinesKey>, Written>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Tools,
    DefaultTools,
    PromptTokens,
    AllPromptTokens,
    SettingsTokens,
    ProductLines,
    Lines(Label),
}

impl Measure {
    /// Its key under `[budgets]`.
    pub fn key(self) -> String {
        match self.table_and_key() {
            (Some(table), key) => format!("{table}.{key}"),
            (None, key) => key.to_owned(),
        }
    }

    pub fn table_and_key(self) -> (Option<&'static str>, &'static str) {
        match self {
            Self::Tools => (None, "tools"),
            Self::PromptTokens => (None, "prompt_tokens"),
            Self::DefaultTools => (None, "default_tools"),
            Self::AllPromptTokens => (None, "all_prompt_tokens"),
            Self::SettingsTokens => (None, "settings_tokens"),
            Self::ProductLines => (Some("lines"), PRODUCT),
            Self::Lines(label) => (Some("lines"), label.name()),
        }
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Tools | Self::DefaultTools => Unit::Tool,
            Self::PromptTokens | Self::AllPromptTokens | Self::SettingsTokens => Unit::Token,
            Self::ProductLines | Self::Lines(_) => Unit::Line,
        }
    }

    /// Whether it counts the code lines with a label.
    pub fn counts(self, label: Label) -> bool {
        self == Self::Lines(label) || (self == Self::ProductLines && label.is_product())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Tool,
    Token,
    Line,
}

impl Budgets {
    pub fn all(&self) -> Vec<(Spanned<Measure>, Limit)> {
        let single = [
            (Measure::Tools, &self.tools),
            (Measure::DefaultTools, &self.default_tools),
            (Measure::PromptTokens, &self.prompt_tokens),
            (Measure::AllPromptTokens, &self.all_prompt_tokens),
            (Measure::SettingsTokens, &self.settings_tokens),
        ];
        let single = single.into_iter().filter_map(|(measure, written)| {
            written.as_ref().map(|written| (written.span(), measure, written.get_ref()))
        });
        let lines = self.lines.iter().map(|(key, written)| (key.span(), key.get_ref().0, written));
        let budget = |(span, measure, written): (_, _, &Written)| {
            let limit = match *written {
                Shorthand::Value(max) => Limit { max: Some(max), growth: None },
                Shorthand::Table(limit) => limit,
            };
            (Spanned::new(span, measure), limit)
        };
        single.chain(lines).map(budget).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    pub max: Option<u64>,
    /// A number, or a percentage such as "5%".
    #[schemars(with = "Option<Shorthand<u64, String>>")]
    pub growth: Option<Growth>,
}

impl Example for Limit {
    const EXPECTED: &str = r#"a whole number without quotes, or { max = 5000, growth = "5%" }"#;
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum Growth {
    By(u64),
    Percent(f64),
}

impl Growth {
    /// How much may be added to `before`.
    pub fn allowed(self, before: u64) -> u64 {
        match self {
            Self::By(amount) => amount,
            Self::Percent(percent) => (before as f64 * percent / 100.0) as u64,
        }
    }
}

impl TryFrom<toml::Value> for Growth {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let amount = value.as_integer().and_then(|amount| amount.try_into().ok());
        let percent = value.as_str().and_then(|text| text.strip_suffix('%')?.trim().parse().ok());
        let percent = percent.filter(|percent: &f64| percent.is_finite() && *percent >= 0.0);
        (amount.map(Self::By).or(percent.map(Self::Percent)))
            .ok_or(r#"expected a growth of 0 or more, as in 200 or "5%""#)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct LinesKey(Measure);

impl TryFrom<String> for LinesKey {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.parse() {
            Ok(label) => Ok(Self(Measure::Lines(label))),
            Err(_) if name.eq_ignore_ascii_case(PRODUCT) => Ok(Self(Measure::ProductLines)),
            Err(_) => Err(unknown("label", &name, Label::all().map(Label::name).chain([PRODUCT]))),
        }
    }
}
