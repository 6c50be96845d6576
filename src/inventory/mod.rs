//! What the lines buy: the loop, the tools, the prompts and the capabilities.

pub mod capabilities;
pub mod components;
pub mod declared;
pub mod judgements;
mod knowledge;
pub mod main_loop;
pub mod model_calls;
pub mod prompts;
pub mod scorer;
mod subject;
pub mod tools;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::capabilities::Capability;
use self::components::Component;
use self::main_loop::{AgentTest, MainLoop};
use self::prompts::{FirstRequest, Prompt};
use self::tools::{Tool, Toolbox};
use crate::analysis::Analysis;
use crate::settings::Settings;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Inventory {
    /// Best first.
    pub main_loop: Vec<MainLoop>,
    pub agent_test: AgentTest,
    pub tools: Vec<Tool>,
    /// Best first.
    pub prompts: Vec<Prompt>,
    /// Null where neither a system prompt nor a tool was found.
    pub first_request: Option<FirstRequest>,
    /// By id, found or not.
    pub capabilities: BTreeMap<String, Capability>,
    /// By kind, then by path.
    pub components: Vec<Component>,
    /// Where it is set, `first_request` is measured, each tool's `default` says whether it was sent,
    /// and the `tokens` of those that were sent are measured.
    pub capture: Option<Captured>,
    /// Only where the harness is an agent's settings, and not the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
}

/// The capture that took the place of the estimates.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Captured {
    pub file: String,
    pub model: String,
    /// The commit that it was made at, where known.
    pub commit: Option<String>,
    /// Whether the source has changed since that commit.
    pub stale: bool,
}

/// The parts that take the index to find.
#[derive(Serialize, Deserialize)]
struct Found {
    main_loop: Vec<MainLoop>,
    agent_test: AgentTest,
    toolbox: Toolbox,
    prompts: Vec<Prompt>,
    capabilities: BTreeMap<String, Capability>,
}

impl Found {
    fn of(analysis: &Analysis<'_>) -> Self {
        let index = &analysis.index();
        index.prepare();
        let with_tools = || {
            let toolbox = Toolbox::of(analysis, index);
            (capabilities::find(analysis, index, &toolbox.tools()), toolbox)
        };
        let ((capabilities, toolbox), ((main_loop, change), prompts)) =
            rayon::join(with_tools, || {
                rayon::join(|| main_loop::find(analysis, index), || prompts::find(analysis, index))
            });
        let agent_test = AgentTest::of(analysis, index, (&main_loop, change), &toolbox.tools());
        Self { main_loop, agent_test, toolbox, prompts, capabilities }
    }
}

impl Inventory {
    pub fn of(analysis: &Analysis<'_>) -> Self {
        Self::with_toolbox(analysis).0
    }

    /// With the code behind each tool.
    pub fn with_toolbox(analysis: &Analysis<'_>) -> (Self, Toolbox) {
        let Found { main_loop, agent_test, toolbox, prompts, capabilities } =
            analysis.remember_for_tree("inventory", || Found::of(analysis));
        let tools = toolbox.tools();
        let code = Self {
            agent_test,
            first_request: FirstRequest::of(&prompts, &tools),
            components: components::find(analysis, &prompts),
            main_loop,
            tools,
            prompts,
            capabilities,
            capture: None,
            settings: None,
        };
        (Self { settings: subject::settings(analysis, &code), ..code }, toolbox)
    }
}
