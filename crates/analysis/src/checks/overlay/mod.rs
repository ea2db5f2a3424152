pub mod route_target_mismatch;
pub mod vni_down;
pub mod vni_missing;
pub mod vtep_missing;
mod vteps;
