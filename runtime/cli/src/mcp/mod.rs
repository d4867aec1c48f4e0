//! The MCP server. It reads the store and the project, and runs no commands.

mod compact;
mod context;
mod expand;
mod graph;
mod input;
mod map;
mod tool;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest,
    CustomResult, ErrorCode, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

pub use tool::Server;
use tool::Tool;

const TOOLS: &[Tool] = &[expand::TOOL, compact::TOOL, context::TOOL, map::TOOL, graph::TOOL];

impl Server {
    /// Serves on standard input and output, until the input closes.
    pub fn serve_stdio(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let served = runtime.block_on(async {
            match self.serve((input::mended_stdin(), tokio::io::stdout())).await {
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                started => Ok(started?.waiting().await.map(drop)?),
            }
        });
        // A call that is still at work has nobody left to answer.
        runtime.shutdown_background();
        served
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("squeeze", env!("CARGO_PKG_VERSION")))
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match input::why_unreadable(&request) {
            Some(cause) => {
                ErrorData::parse_error(format!("cannot read the request: {cause}"), None)
            }
            None => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("no tool {}", request.name), None);
        let tool = TOOLS.iter().find(|it| it.name == request.name).ok_or_else(unknown)?;
        let (server, given) = (self.clone(), request.arguments.unwrap_or_default());
        let called = tokio::task::spawn_blocking(move || (tool.call)(&server, given)).await;
        // A failure is a result, so that the model reads it and can mend its call.
        let result = match called.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
