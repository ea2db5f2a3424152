//! Ids that nobody can guess.

use netsextant_model::Error;

pub fn random_id(bytes: usize) -> Result<String, Error> {
    let mut id = vec![0; bytes];
    getrandom::fill(&mut id).map_err(|cause| Error::State(format!("no random numbers: {cause}")))?;
    Ok(hex::encode(id))
}
