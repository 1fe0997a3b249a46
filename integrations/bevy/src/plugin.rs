//! The plugin: what the user chooses, and the Bevy systems that it adds.

use std::{any::type_name, fmt, marker::PhantomData, sync::Arc};

use bevy_app::{App, Last, Plugin, PostUpdate, Update};
use bevy_ecs::{
    bundle::NoBundleEffect,
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
};
use bevy_transform::TransformSystems;
use pagemark::all as pm;

use crate::{
    Simulation, Twins,
    messages::{self, Input, Output},
    simulation::{self, ScheduleBuilder},
    sync::{self, Conversion, ConvertFn},
};

/// The plugin's systems, to order yours against or to give a run condition.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PagemarkSystems {
    /// Delivers the input, runs pagemark's schedule once, sends the output, and ends pagemark's frame.
    ///
    /// It is in `Update`, unless you [choose another schedule](PagemarkPlugin::in_schedule). A run condition pauses it.
    Step,
    /// Brings the twins up to date. It is in `PostUpdate`, before `TransformSystems::Propagate`.
    Sync,
}

/// Runs the [`Simulation`], and keeps a [`Twin`](crate::Twin) of each of its entities that passes the filter `F`.
///
/// `F` is made of pagemark's `With`, `Without`, `Or`, `Allow` and tuples. An app can have one such plugin.
#[must_use = "a plugin does nothing until it is added to an app"]
pub struct PagemarkPlugin<F> {
    build_schedule: ScheduleBuilder,
    step_in: InternedScheduleLabel,
    follows_hierarchy: bool,
    conversions: Vec<Conversion>,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    filter: PhantomData<fn() -> F>,
}

impl<F: pm::ChangesFilter + 'static> PagemarkPlugin<F> {
    /// A schedule serves one world, so `build_schedule` is called at the first step of each world that is held.
    pub fn new(build_schedule: impl Fn() -> pm::Schedule + Send + Sync + 'static) -> Self {
        Self {
            build_schedule: Arc::new(build_schedule),
            step_in: Update.intern(),
            follows_hierarchy: true,
            conversions: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            filter: PhantomData,
        }
    }

    /// Puts [`PagemarkSystems::Step`] in this Bevy schedule, such as `FixedUpdate`, in place of `Update`.
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.step_in = schedule.intern();
        self
    }

    /// Leaves the twins unlinked, for a simulation that works out places in the world by itself.
    pub fn without_hierarchy(mut self) -> Self {
        self.follows_hierarchy = false;
        self
    }

    /// Gives each twin the bundle that `function` makes of its entity's components.
    ///
    /// The function has one parameter, whose type must be written out: `&T`, `Option<&T>`, pagemark's `Entity`,
    /// or a tuple of those. It is called for a new twin, and again when one of those components is written,
    /// inserted or removed. The bundle is removed when the entity no longer has what the parameter needs.
    pub fn convert<D, B>(mut self, function: impl ConvertFn<D, B>) -> Self
    where
        D: pm::ChangesData + 'static,
        B: Bundle<Effect: NoBundleEffect>,
    {
        self.conversions.push(Conversion::new::<D, F, B>(function));
        self
    }

    /// Turns each Bevy message `B` into a pagemark message, which is written just before the next step.
    pub fn input<B: Message, M: pm::Message>(
        mut self,
        function: impl Fn(&B) -> M + Send + Sync + 'static,
    ) -> Self {
        self.inputs.push(Input::new(function));
        self
    }

    /// Turns each pagemark message `M` into a Bevy message, which is written at the end of the step.
    pub fn output<M: pm::Message, B: Message>(
        mut self,
        function: impl Fn(&M) -> B + Send + Sync + 'static,
    ) -> Self {
        self.outputs.push(Output::new(function));
        self
    }
}

impl<F: pm::ChangesFilter + 'static> Plugin for PagemarkPlugin<F> {
    fn build(&self, app: &mut App) {
        // Bevy refuses only a second plugin with the same filter.
        assert!(
            !app.world().contains_resource::<Twins>(),
            "an app can have one `PagemarkPlugin`; join the filters with `Or`"
        );
        app.init_resource::<Simulation>()
            .insert_resource(Twins::new());
        messages::set_up(app, &self.inputs, &self.outputs);

        let step = simulation::step(self.build_schedule.clone());
        let sync = sync::system::<F>(self.conversions.clone(), self.follows_hierarchy);
        let sets = (PagemarkSystems::Step, PagemarkSystems::Sync).chain();
        app.configure_sets(PostUpdate, sets.before(TransformSystems::Propagate))
            .add_systems(self.step_in, step.in_set(PagemarkSystems::Step))
            .add_systems(
                PostUpdate,
                (messages::send_output, sync)
                    .chain()
                    .in_set(PagemarkSystems::Sync),
            )
            .add_systems(Last, messages::collect_input);
    }
}

impl<F> fmt::Debug for PagemarkPlugin<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PagemarkPlugin"))
            .field("filter", &type_name::<F>())
            .field("schedule", &self.step_in)
            .finish_non_exhaustive()
    }
}
