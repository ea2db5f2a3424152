//! Asking the client's user to approve a change, in either generation of the protocol.

use netsextant_changes::{Answer, ApprovalQuestion};
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext, RequestHandle};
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

/// A form that has gone to the client, unless that failed.
pub struct Form(Option<RequestHandle<RoleServer>>);

impl Form {
    /// Call this in the tool call's own task. Only then does the form go on that call's HTTP stream, and a client
    /// need not have opened any other.
    pub async fn send(peer: &Peer<RoleServer>, question: &ApprovalQuestion) -> Self {
        let Some(request) = request(question).map(ServerRequest::ElicitRequest) else { return Self(None) };
        Self(peer.send_request_with_option(request, PeerRequestOptions::no_options()).await.ok())
    }

    pub async fn answer(self) -> Answer {
        let Some(sent) = self.0 else { return Answer::Unanswered };
        let result = sent.await_response().await.ok().and_then(|result| serde_json::to_value(result).ok());
        result.as_ref().map_or(Answer::Unanswered, judge)
    }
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
