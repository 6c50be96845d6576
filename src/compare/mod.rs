//! Harnesses side by side: the value behind `anatomy survey` and `anatomy compare`.
//!
//! A `manifest` lists harnesses, `obtain` gets their sources, and each scan is cut down to one
//! `harness` row. `statistics`, `extremes` and `claims` need nothing but those rows.

mod accuracy;
mod claims;
mod extremes;
mod figure;
mod harness;
mod manifest;
mod obtain;
mod publication;
mod run_figures;
mod sample;
mod statistics;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::claims::Verdict;
pub use self::extremes::{End, Ends, Extremes, Implementation, Standing};
pub use self::figure::ABOUT_PERCENT;
#[cfg(test)]
pub use self::harness::LabelledFile;
pub use self::harness::{Found, Harness, Measured, Span};
pub use self::manifest::{AnswerKey, Entry, Manifest};
pub use self::obtain::{Material, Places};
pub use self::run_figures::RunFigures;
use self::statistics::Statistics;
pub use self::statistics::{Share, median};
use crate::analysis::Analyser;
use crate::base::catalogue::CATALOGUE;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::label::Label;
use crate::cache::Cache;
use crate::evolution::arrival::Arrivals;
use crate::scaffold;
use crate::scan::{Detail, Scan};
use crate::source::Source;

const SCHEMA: u32 = 1;
const SCAFFOLD: &str = "scaffold";
/// How many harnesses are of like size: enough for a median, and a sixth of the field.
pub const PEERS: usize = 20;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Survey {
    /// The version of this format.
    schema: u32,
    /// The version of anatomy that made it.
    version: String,
    pub study: Option<manifest::Study>,
    pub harnesses: Vec<Harness>,
    pub subsystems: Vec<Extremes>,
    pub claims: Vec<claims::Checked>,
    pub accuracy: accuracy::Accuracy,
    /// By id.
    #[serde(default)]
    pub capabilities: BTreeMap<String, Ends>,
    /// Null where no harness can be compared.
    pub statistics: Option<Statistics>,
    #[serde(default)]
    pub publication: publication::Publication,
    pub arrivals: Option<Arrivals>,
}

impl Survey {
    /// Keeps the order of `harnesses`.
    pub fn of(harnesses: Vec<Harness>) -> Self {
        let mut survey = Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            study: None,
            harnesses,
            subsystems: Vec::new(),
            claims: Vec::new(),
            accuracy: accuracy::Accuracy::embedded(),
            capabilities: BTreeMap::new(),
            statistics: None,
            publication: Default::default(),
            arrivals: None,
        };
        survey.subsystems = Label::SUBSYSTEMS.map(|l| Extremes::of(l, survey.ranked())).into();
        let ends = |id: &str| (id.to_owned(), Ends::of(&survey.implementations(id)));
        survey.capabilities = CATALOGUE.iter().map(|kind| ends(kind.id)).collect();
        survey.statistics = Statistics::of(&Vec::from_iter(survey.comparable().map(|(_, it)| it)));
        survey
    }

    pub fn of_manifest(manifest: &Manifest, mut harnesses: Vec<Harness>) -> Self {
        sort_by_size(&mut harnesses);
        let claims = claims::check(manifest, &harnesses);
        let publication = manifest.publication.clone();
        Self { study: manifest.study.clone(), claims, publication, ..Self::of(harnesses) }
    }

    /// The study's systems by themselves, where the survey has others too.
    pub fn of_the_study(&self) -> Option<Self> {
        let studied =
            Vec::from_iter(self.harnesses.iter().filter(|it| it.reported.is_some()).cloned());
        let has_others = self.ranked().any(|(harness, _)| harness.reported.is_none());
        (has_others && self.study.is_some() && studied.len() > 1).then(|| Self::of(studied))
    }

    /// The published survey of the `field` manifest.
    pub fn embedded() -> &'static Self {
        static SURVEY: LazyLock<Survey> = LazyLock::new(|| {
            let json = include_str!("../../reports/survey/survey.json");
            serde_json::from_str(json).expect("a test reads it")
        });
        &SURVEY
    }

    pub fn measured(&self) -> impl Iterator<Item = (&Harness, &Measured)> + Clone {
        self.harnesses.iter().filter_map(|harness| Some((harness, harness.measured.as_ref()?)))
    }

    /// Those that were measured and parsed, but for the scaffold.
    pub fn ranked(&self) -> impl Iterator<Item = (&Harness, &Measured)> + Clone {
        self.measured().filter(|(harness, measured)| !harness.is_scaffold && measured.is_parsed())
    }

    /// The ranked ones whose shares of the product mean the same.
    pub fn comparable(&self) -> impl Iterator<Item = (&Harness, &Measured)> + Clone {
        self.ranked().filter(|(harness, it)| harness.has_whole_product() && it.product() > 0)
    }

    /// Those nearest to `product` lines as a ratio, nearest first, without the user's own.
    pub fn peers(&self, product: u64) -> Vec<(&Harness, &Measured)> {
        let distance = |it: &Measured| libm::log(it.product() as f64 / product.max(1) as f64).abs();
        let mut peers = Vec::from_iter(self.comparable().filter(|(it, _)| !it.is_focus));
        peers.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        peers.truncate(PEERS);
        peers
    }

    /// Smallest first.
    pub fn implementations(&self, capability: &str) -> Vec<Implementation<'_>> {
        Implementation::of_capability(capability, self.ranked())
    }

    pub fn focus(&self) -> Option<(&Harness, &Measured)> {
        self.measured().find(|(harness, _)| harness.is_focus)
    }

    pub fn harness(&self, name: &str) -> Option<&Harness> {
        self.harnesses.iter().find(|harness| harness.name.eq_ignore_ascii_case(name))
    }

    /// With a line for each harness, which keeps the file small and its changes easy to follow.
    pub fn json(&self) -> String {
        let whole = serde_json::to_value(self).expect("its keys are all text");
        let field = |(key, value): (&String, &serde_json::Value)| match value.as_array() {
            Some(items) if !items.is_empty() => {
                let items = Vec::from_iter(items.iter().map(ToString::to_string)).join(",\n");
                format!("\"{key}\": [\n{items}\n]")
            }
            _ => format!("\"{key}\": {value}"),
        };
        let fields = whole.as_object().into_iter().flatten().map(field);
        format!("{{\n{}\n}}\n", Vec::from_iter(fields).join(",\n"))
    }

    /// Whether some rows were scanned by other rules than the rest.
    pub fn mixes_rules(&self) -> bool {
        let mut rules = self.measured().map(|(_, measured)| &measured.rules);
        rules.next().is_some_and(|first| rules.any(|other| other != first))
    }
}

/// The scaffold, then from the smallest product up, then those that were not measured.
pub fn sort_by_size(harnesses: &mut [Harness]) {
    harnesses.sort_by_cached_key(|harness| {
        let size = harness.measured.as_ref().map_or(u64::MAX, Measured::product);
        (!harness.is_scaffold, size, harness.name.clone())
    });
}

/// The reference harness, measured like any other.
pub fn scaffold_row() -> Result<Harness> {
    let folder = tempfile::tempdir()
        .map_err(|cause| Error::cannot("write in", &std::env::temp_dir(), cause))?;
    let agent = folder.path().join(scaffold::AGENT_FILE);
    files::write_atomically(&agent, scaffold::base_agent().as_bytes())?;
    let analyser = Analyser::new(Cache::default());
    let analysis = analyser.analyse(Source::folder(folder.path())?, &|_, _| {})?;
    let scan = Scan::of(&analysis, Detail { files: true, dirs: false });
    let title = format!("{SCAFFOLD} (ours)");
    Ok(Harness { is_scaffold: true, title, ..Harness::named(SCAFFOLD) }.with_scan(scan))
}

#[cfg(test)]
#[path = "../../tests/holds/mod.rs"]
mod holds;

#[cfg(test)]
mod tests {
    use super::holds::assert_holds;
    use super::*;

    #[test]
    fn the_embedded_survey_is_the_whole_field_at_its_pins() {
        let survey = Survey::embedded();
        for entry in Manifest::load("field").unwrap().harnesses {
            let row = survey.harness(&entry.name).unwrap();
            assert_eq!((&row.commit, &row.version), (&entry.commit, &entry.version));
            assert_eq!(row.measured.is_some(), entry.has_source(), "{}", entry.name);
        }
        assert!(survey.ranked().count() >= 100);
        assert!(!survey.mixes_rules());
    }

    #[test]
    fn a_released_survey_keeps_all_its_keys() {
        let text = include_str!("../../tests/released/1/survey.json");
        let now = serde_json::from_str::<Survey>(text).unwrap().json();
        assert_holds(
            &serde_json::from_str(&now).unwrap(),
            &serde_json::from_str(text).unwrap(),
            "",
        );
    }

    #[test]
    fn released_arrivals_keep_all_their_keys() {
        let text = include_str!("../../tests/released/1/arrivals.json");
        let now = serde_json::to_value(serde_json::from_str::<Arrivals>(text).unwrap()).unwrap();
        assert_holds(&now, &serde_json::from_str(text).unwrap(), "");
    }

    #[test]
    fn peers_are_near_in_size() {
        let survey = Survey::embedded();
        let distance = |it: &Measured| (it.product() as f64 / 30_000.0).ln().abs();
        let peers = survey.peers(30_000);
        let farthest = peers.iter().map(|(_, it)| distance(it)).fold(0.0, f64::max);
        assert_eq!(peers.len(), PEERS);
        assert_eq!(survey.comparable().filter(|(_, it)| distance(it) <= farthest).count(), PEERS);
    }

    #[test]
    fn the_measured_error_covers_the_seven_subsystems() {
        let accuracy = accuracy::Accuracy::embedded();
        assert!(Label::SUBSYSTEMS.iter().all(|label| accuracy.labels.contains_key(label)));
    }
}
