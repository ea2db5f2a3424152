//! All that a report holds, asked as one call, in which each device is sent each command once.

use netsextant_compliance::Naming;
use netsextant_model::Error;
use netsextant_model::state::Table;
use netsextant_model::time::past_time;
use netsextant_report::{Answer, Equipment, Report};
use serde::de::DeserializeOwned;

use super::Job;
use super::state_query::StateQuery;
use crate::{Call, Engine, Reply};

pub struct ReportRequest {
    pub target: String,
    pub title: String,
    pub note: Option<String>,
    /// As `get_timeline` takes it.
    pub since: String,
    /// As `check_compliance` takes it at the command line.
    pub standard: Option<String>,
    /// As `get_topology` takes it.
    pub path: Option<String>,
}

impl Engine {
    /// `call` must be a program's, since the report is made from rows.
    pub async fn report(&self, request: ReportRequest, call: &Call) -> Result<Report, Error> {
        let job = self.job(call, "report", Some(&request.target))?;
        let audited = job.audited.clone();
        let report =
            self.compile_report(job, request).await.inspect_err(|error| audited.record_error(error))?;
        report.coverages().iter().for_each(|(_, coverage)| audited.record_gaps(coverage));
        Ok(report)
    }

    async fn compile_report(&self, mut job: Job<'_>, request: ReportRequest) -> Result<Report, Error> {
        let (target, call) = (request.target.as_str(), job.call);
        // A slip in any argument is refused before the first device is asked.
        past_time("since", &request.since, job.now())?;
        request.path.as_deref().map(|path| job.check_path(path)).transpose()?;
        let audit = self.audit_by(request.standard.as_deref(), Naming::NamesOrFiles, &call.caller)?;
        job.audited = job.audited.asking_once();
        let job = job.resolving(Some(target)).await;
        let made_at = jiff::Timestamp::now();

        // It comes first, since only the session that reads a configuration learns how its secrets are hashed.
        let mut running = job.start_audit(audit, job.select(target)?);
        let assessment = running.gather(None, &call.progress).await;
        let compliance = Answer {
            verdict: Some(assessment.verdict()),
            coverage: assessment.coverage.clone(),
            notes: running.collection.notes.into_iter().chain(assessment.notes()).collect(),
            content: assessment,
        };
        let health = with_rows(Box::pin(job.check_health(target, None)).await?)?;
        let picture =
            match Box::pin(job.get_topology(Some(target), Some("svg"), request.path.as_deref())).await {
                Ok(reply) => answer(Ok(reply.svg().unwrap_or_default().to_owned()), reply),
                // The rest is still of use where the network is too large to draw.
                Err(Error::Argument(cause)) => answer(Err(cause), Reply::default()),
                Err(error) => return Err(error),
            };
        let timeline = with_rows(Box::pin(job.get_timeline(target, Some(&request.since))).await?)?;
        let masked = |text: String| job.audited.mask_handwritten(text).to_string();
        Ok(Report {
            inventory: job.equipment(target).await?,
            title: masked(request.title),
            note: request.note.map(masked),
            target: request.target,
            author: call.caller.who.clone(),
            made_at,
            recording: self.replayed.map(|it| it.sentence()),
            health,
            picture,
            timeline,
            compliance,
        })
    }
}

impl Job<'_> {
    async fn equipment(&self, target: &str) -> Result<Answer<Vec<Equipment>>, Error> {
        let hosts = self.select(target)?;
        let mut query = StateQuery::of(hosts.clone(), &[Table::Facts, Table::Hardware]);
        query.wanted.tolerates_denied = true;
        let collection = self.gather(query).await;
        let mut read = collection.snapshots();
        let content = hosts.iter().map(|host| Equipment {
            name: host.name.clone(),
            platform: host.known_platform(),
            state: read.remove(&host.name).map(|it| it.state),
        });
        let (coverage, notes) = (collection.coverage().clone(), collection.notes().to_vec());
        Ok(Answer { content: content.collect(), verdict: None, coverage, notes })
    }
}

fn answer<T>(content: T, Reply { verdict, coverage, notes, .. }: Reply) -> Answer<T> {
    Answer { content, verdict, coverage, notes }
}

fn with_rows<Row: DeserializeOwned>(mut reply: Reply) -> Result<Answer<Vec<Row>>, Error> {
    let rows =
        std::mem::take(&mut reply.rows).into_iter().map(serde_json::from_value).collect::<Result<_, _>>();
    let rows = rows.map_err(|cause| {
        Error::State(format!("a row can't be put in the report, which is a bug: {cause}"))
    })?;
    Ok(answer(rows, reply))
}
