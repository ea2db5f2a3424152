//! Asking the client's user to approve a change, in either generation of the protocol.

use netsextant_engine::{Answer, ApprovalQuestion};
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};

const KEY: &str = "approval";

pub enum Means {
    /// We send the client a request, and wait.
    Request(Peer<RoleServer>),
    /// We answer with the question, and the client repeats the call with the answer.
    RoundTrip,
}

impl Means {
    pub fn of(context: &RequestContext<RoleServer>) -> Option<Self> {
        // An empty capability means forms.
        context.client_capabilities()?.elicitation.filter(|it| it.form.is_some() || it.url.is_none())?;
        Some(match context.protocol_version() {
            Some(version) if version >= ProtocolVersion::V_2026_07_28 => Self::RoundTrip,
            _ => Self::Request(context.peer.clone()),
        })
    }
}

/// The box starts empty, so that a client which accepts a form by itself approves nothing.
fn request(question: &ApprovalQuestion) -> Option<ElicitRequest> {
    let approve = json!({"type": "boolean", "title": "Approve this change", "default": false});
    let schema = json!({"type": "object", "properties": {"approve": approve}, "required": ["approve"]});
    let form = json!({"mode": "form", "message": question.text, "requestedSchema": schema});
    serde_json::from_value(form).ok().map(ElicitRequest::new)
}

fn judge(result: &Value) -> Answer {
    match (result["action"].as_str(), result["content"]["approve"].as_bool()) {
        (Some("accept"), Some(true)) => Answer::Approved,
        (Some("accept"), Some(false)) | (Some("decline"), _) => Answer::Declined,
        _ => Answer::Unanswered,
    }
}

pub async fn ask(peer: &Peer<RoleServer>, question: &ApprovalQuestion) -> Answer {
    let Some(request) = request(question) else { return Answer::Unanswered };
    let result = peer.send_request(ServerRequest::ElicitRequest(request)).await;
    result
        .ok()
        .and_then(|result| serde_json::to_value(result).ok())
        .as_ref()
        .map_or(Answer::Unanswered, judge)
}

pub fn input_required(question: &ApprovalQuestion) -> Option<InputRequiredResult> {
    let requests = [(KEY.to_owned(), InputRequest::Elicitation(request(question)?))];
    Some(InputRequiredResult::new(Some(requests.into()), Some(question.token.clone())))
}

/// The token and the answer that a repeated call brings.
pub fn brought(call: &CallToolRequestParams) -> Option<(String, Answer)> {
    let response = call.input_responses.as_ref().and_then(|responses| responses.get(KEY));
    Some((call.request_state.clone()?, response.map_or(Answer::Unanswered, judge)))
}
