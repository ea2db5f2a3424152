//! LLDP and CDP.

use netsextant_access::ReadSession;
use netsextant_model::failure::{Failure, FailureKind};
use netsextant_model::state::{Status, Table};
use netsextant_platforms::neighbors::{self, Neighbor, Source, Unreadable};
use netsextant_platforms::profile;

use super::{Miss, Reader, status};

impl Reader<'_> {
    pub(super) async fn neighbors(&mut self) -> Status {
        let (platform, table) = (self.session.device().platform, Table::Neighbors);
        for part in (self.tables.parts)(table, &[]) {
            if let Ok(parsed) = self.part(table, &part).await {
                let is_whole = self.take_in(table, parsed);
                self.state.tidy(platform);
                return if is_whole { Status::Whole } else { Status::Partial };
            }
        }
        let (mut was_read, mut has_gaps, mut absence) = (false, false, Status::NotSupported(String::new()));
        for source in profile(platform).neighbors() {
            match self.heard(source).await {
                Ok(heard) => {
                    was_read = true;
                    self.state.neighbors.extend(heard.iter().map(|it| it.row(source.protocol)));
                }
                Err(Miss::NotConfigured(words)) => absence = Status::NotConfigured(words),
                Err(Miss::NotSupported(words)) if matches!(absence, Status::NotSupported(_)) => {
                    absence = Status::NotSupported(words);
                }
                Err(Miss::NotSupported(_)) => {}
                Err(Miss::Failed(failure)) => {
                    has_gaps = true;
                    self.fail(table, failure);
                }
            }
        }
        self.state.tidy(platform);
        status(was_read, has_gaps).unwrap_or(absence)
    }

    async fn heard(&mut self, source: &Source) -> Result<Vec<Neighbor>, Miss> {
        let (device, read) = (self.session.device(), (source.brief)());
        ask(&mut self.session, source).await.map_err(Miss::Failed)?.map_err(|unreadable| match unreadable {
            Unreadable::NotEnabled(words) => Miss::NotConfigured(words),
            Unreadable::NotUnderstood(words) => Miss::not_understood(read.wire(), &words),
            Unreadable::Refused(words) => {
                let failure =
                    Failure::new(words, "have the operator check that the account may see neighbours");
                Miss::of_refusal(Table::Neighbors, false, failure)
                    .in_the_end(device.platform, Table::Neighbors)
            }
        })
    }
}

/// The brief list, and the detail only where that has cut a name or lacks a port.
pub async fn ask(
    session: &mut ReadSession<'_>,
    source: &Source,
) -> Result<Result<Vec<Neighbor>, Unreadable>, Failure> {
    let platform = session.device().platform;
    let mut found = match session.read(&(source.brief)()).await {
        Ok(text) => neighbors::parse(platform, text.as_str()),
        Err(failure) if failure.kind == FailureKind::CommandFailed => Err(Unreadable::Refused(failure.cause)),
        Err(failure) => return Err(failure),
    };
    if let (Ok(found), Some(read)) = (&mut found, source.detail())
        && found.iter().any(Neighbor::lacks_detail)
        && let Ok(text) = session.read(&read).await
    {
        let detailed = neighbors::parse(platform, text.as_str()).unwrap_or_default();
        found.iter_mut().for_each(|neighbor| neighbor.complete_from(&detailed));
    }
    Ok(found)
}
