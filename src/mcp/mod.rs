//! MCP over streamable HTTP, in both current revisions and with no state between requests.

mod arguments;
mod schemas;
mod table;
mod tools;

use std::sync::Arc;

use actix_web::http::{StatusCode, header};
use actix_web::web::{self, Bytes, Data};
use actix_web::{HttpRequest, HttpResponse};
use http_body_util::{BodyExt, Full};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, ServerHandler};

use crate::auth::permits::{Permit, may};
use crate::http::problem::Problem;
use crate::http::{body, request};
use crate::register::Register;
use domain::records::people::Caller;
use domain::types::rejection::Rejection;

pub use tools::Tools;

const INSTRUCTIONS: &str = "Take every price, discount, term and stock level from this register, never from memory. \
    Call check_action with the exact message before you send it, and send only if `allowed` is true. \
    On an error or a timeout, do not send. Afterwards call report_outcome.";

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/mcp", web::route().to(serve));
}

#[derive(Clone)]
struct Session {
    register: Arc<Register>,
    tools: Arc<Tools>,
    caller: Caller,
    trace_id: Option<String>,
}

impl ServerHandler for Session {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.tools.0.iter().find(|tool| tool.name == name).cloned()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.0.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut given = call.arguments.unwrap_or_default();
        if let Some(tool) = self.get_tool(&call.name) {
            arguments::tidy(&mut given, &tool.input_schema);
        }
        let result = match tools::call(&self.register, &self.caller, &call.name, given, self.trace_id.clone()).await {
            Ok(Some(result)) => result,
            Ok(None) => return Err(ErrorData::invalid_params("There is no such tool.", None)),
            // The problem is sent as a result and not as a protocol error, so that the model reads what to change.
            Err(problem) => {
                if let Some(cause) = &problem.cause {
                    tracing::error!(cause, "a tool failed");
                }
                CallToolResult::error(vec![ContentBlock::text(serde_json::json!(problem).to_string())])
            }
        };
        Ok(result.into())
    }
}

/// The SDK uses version 1 of the `http` crate and actix uses 0.2, so the request and the answer are converted.
async fn serve(
    register: Data<Register>,
    tools: Data<Tools>,
    request: HttpRequest,
    payload: web::Payload,
) -> Result<HttpResponse, Problem> {
    let own_origin = url::Url::parse(register.public_url()).map(|url| url.origin().ascii_serialization());
    if request
        .headers()
        .get(header::ORIGIN)
        .is_some_and(|origin| !own_origin.is_ok_and(|own| own.as_bytes() == origin.as_bytes()))
    {
        return Err(Rejection::forbidden("A page on another origin may not call /mcp.").into());
    }
    let caller = Permit::<may::Check>::of(&request::caller(&request)?)?.clone();
    let mut carried = http::Request::builder().method(request.method().as_str()).uri("/mcp");
    for (name, value) in request.headers() {
        carried = carried.header(name.as_str(), value.as_bytes());
    }
    let malformed = |detail: String| Problem::new(StatusCode::BAD_REQUEST, "malformed", detail);
    let body = Full::new(Bytes::from(body::read(&request, payload.into_inner()).await?));
    let carried = carried.body(body).map_err(|error| malformed(error.to_string()))?;

    // The SDK's list of hosts guards keyless servers against DNS rebinding. Here every request needs a key.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let session = Session {
        register: register.into_inner(),
        tools: tools.into_inner(),
        caller,
        trace_id: request::trace_id(&request),
    };
    let service =
        StreamableHttpService::new(move || Ok(session.clone()), Arc::new(NeverSessionManager::default()), config);
    let (answer, body) = service.handle(carried).await.into_parts();
    let mut response = HttpResponse::build(
        StatusCode::from_u16(answer.status.as_u16()).map_err(|error| malformed(error.to_string()))?,
    );
    for (name, value) in &answer.headers {
        response.append_header((name.as_str(), value.as_bytes()));
    }
    Ok(response.streaming(body.into_data_stream()))
}
