//! A tool together with what answers it: the engine, or a backend that has state and results of its own.

use std::sync::Arc;

use futures::future::BoxFuture;
use netsextant_engine::{Call, Engine};
use rmcp::model::CallToolResult;
use serde_json::{Map, Value};

use crate::arguments::EmptyText;
use crate::tool::{Tool, ToolSpec};

/// Answers tools whose requests are not the engine's, such as the lab's terminals.
pub trait Backend: Send + Sync + 'static {
    type Request: Send;
    const EMPTY_TEXT: EmptyText = EmptyText::Absent;

    fn answer(
        &self,
        engine: &Engine,
        call: &Call,
        request: Self::Request,
    ) -> impl Future<Output = Result<CallToolResult, String>> + Send;
}

pub struct ServedTool {
    pub spec: ToolSpec,
    pub(crate) handler: Handler,
}

pub(crate) enum Handler {
    Engine { tool: &'static Tool, failure_is_error: bool },
    Backend(Box<dyn BackendTool>),
}

impl ServedTool {
    pub fn by_engine(tool: &'static Tool) -> Self {
        Self { spec: tool.spec(), handler: Handler::Engine { tool, failure_is_error: true } }
    }

    /// A reply that tells only of failure is not marked as an error.
    pub(crate) fn by_engine_without_errors(tool: &'static Tool) -> Self {
        Self { spec: tool.spec(), handler: Handler::Engine { tool, failure_is_error: false } }
    }

    /// As Python's MCP SDK serves a function that returns text. It doubles the result, so only a drop-in does this.
    pub fn with_structured_text(mut self) -> Self {
        self.spec.repeats_text = true;
        self
    }

    pub fn by_backend<B: Backend>(tools: &'static [Tool<B::Request>], backend: B) -> Vec<Self> {
        let backend = Arc::new(backend);
        let served = |tool: &'static Tool<B::Request>| Self {
            spec: tool.spec(),
            handler: Handler::Backend(Box::new((tool, backend.clone()))),
        };
        tools.iter().map(served).collect()
    }
}

/// A tool and its [`Backend`], with their types erased.
pub(crate) trait BackendTool: Send + Sync {
    fn answer<'a>(
        &'a self,
        engine: &'a Engine,
        call: &'a Call,
        given: Map<String, Value>,
    ) -> BoxFuture<'a, Result<CallToolResult, String>>;
}

impl<B: Backend> BackendTool for (&'static Tool<B::Request>, Arc<B>) {
    fn answer<'a>(
        &'a self,
        engine: &'a Engine,
        call: &'a Call,
        given: Map<String, Value>,
    ) -> BoxFuture<'a, Result<CallToolResult, String>> {
        let (tool, backend) = self;
        Box::pin(async move { backend.answer(engine, call, tool.parse(given, B::EMPTY_TEXT)?).await })
    }
}
