use netsextant_access::runtime::block_if_large;
use netsextant_model::Error;
use serde_json::json;

use super::{Job, pattern};
use crate::answer::Rest;
use crate::operations::Document;
use crate::{Audience, Reply};

impl Job<'_> {
    pub(super) async fn read_result(
        &self,
        handle: &str,
        only: Option<&str>,
        offset: Option<usize>,
    ) -> Result<Reply, Error> {
        let (handle, only) = (handle.trim(), only.map(pattern).transpose()?);
        let mut document: Document = self.results().fetch(handle, self.deadline).await?;
        let tokens =
            if self.call.audience == Audience::Model { self.engine.limits.result_tokens } else { usize::MAX };
        let rest = Rest::Handle(handle);
        let text = block_if_large(document.bytes(), || {
            only.iter().for_each(|only| document.narrow(only));
            let text = document.text().of_matches(only.is_some());
            match offset {
                Some(offset) => text.page(offset, tokens, &rest),
                None => text.within(tokens).unwrap_or_else(|| text.overview(tokens, &rest)),
            }
        });

        let rows =
            text.lines().skip(1).filter(|_| self.wants_rows()).map(|line| json!({"line": line})).collect();
        Ok(Reply { text, coverage: document.coverage, notes: document.notes, rows, ..Reply::default() })
    }
}
