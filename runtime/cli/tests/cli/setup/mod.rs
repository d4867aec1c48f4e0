//! `squeeze setup` and the proxy in the background, with a home and a service manager of their own.

mod clients;
mod company;
mod daemon;
mod doctor;
mod faults;
mod files;
mod home;
mod hooks_alone;
mod network;
mod service;
