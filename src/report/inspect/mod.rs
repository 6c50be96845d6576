//! A harness's inventory: every fact with its path and line.

mod sections;
mod settings;
mod summary;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::summary::summary;
use super::document::Document;
use super::scan::title;
use crate::inventory::Inventory;
use crate::scan::Scan;

const NOT_FOUND: &str = "not found";

/// The inventory under the keys that it has in a scan.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Inspection")]
pub struct Json<'a> {
    /// The version of this format, which is that of a scan.
    schema: u32,
    /// The version of anatomy that made it.
    version: &'a str,
    /// A hash of the rules that made it.
    rules: &'a str,
    name: &'a str,
    commit: Option<&'a str>,
    #[serde(flatten)]
    inventory: &'a Inventory,
    /// Why the lists may be incomplete, such as a language that is not parsed.
    warnings: &'a [String],
}

impl<'a> Json<'a> {
    pub fn of(scan: &'a Scan, warnings: &'a [String]) -> Self {
        Self {
            schema: scan.schema,
            version: &scan.version,
            rules: &scan.rules,
            name: &scan.name,
            commit: scan.commit.as_deref(),
            inventory: &scan.inventory,
            warnings,
        }
    }
}

pub fn document(scan: &Scan) -> Document {
    if let Some(found) = &scan.inventory.settings {
        let caveat = settings::CAVEAT.to_owned();
        return Document { title: title(scan), sections: settings::all(found), caveat };
    }
    let method = match scan.inventory.capture {
        Some(_) => {
            "The first request and the tools offered are measured, and the rest is read from the source."
        }
        None => "Read from the source; nothing was run.",
    };
    let caveat = format!(
        "{method} \"Not found\" does not show that a thing is absent. anatomy's docs/inspect.md has \
         the method and its limits."
    );
    Document { title: title(scan), sections: sections::all(&scan.inventory).into(), caveat }
}
