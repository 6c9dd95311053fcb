#include "conductor/conductor.h"

#include "analysis/predict/warnings.h"
#include "conductor/experiment/budget.h"
#include "conductor/experiment/overhead.h"
#include "conductor/experiment/schedule.h"
#include "conductor/machine/io_uring.h"
#include "conductor/messages/named_points_advice.h"
#include "conductor/messages/notes.h"
#include "conductor/messages/place_advice.h"
#include "conductor/record/kinds.h"

#define LONGEST_TICK (25 * MILLISECOND)
#define IDLE_TICK (4 * MILLISECOND)
enum { RECENT_SAMPLES = 2048, FEWEST_SAMPLES = 8, MOST_TRIES = 4, KEPT_EXPERIMENTS = 2048 };

static struct run *start_run(struct profile *profile, char *const *command) {
  g_autofree char *id = g_strdup_printf("%08x%08x", g_random_int(), g_random_int());
  g_autofree char *directory = g_get_current_dir();
  struct run *run = profile_add_run(profile, id);
  run->host = run_intern(run, g_get_host_name());
  run->directory = run_intern(run, directory);
  run->started_unix_ns = g_get_real_time() * MICROSECOND;
  for (; *command; command++) g_ptr_array_add(run->command, (void *)run_intern(run, *command));
  return run;
}

static void join_planning(struct conductor *conductor) {
  const struct run_options *options = conductor->options;
  bool only_baselines = options->speedups && !options->speedups->len;
  /* With one experiment for each launch, there are none to spare. */
  bool checks = !options->words.end_to_end && !only_baselines;
  planner_init(&conductor->planner, budget_for_experiments(options->max_slowdown), options->guided,
               checks, g_random_int());
  conductor->planner.slows = options->job;
  conductor->run->job = run_intern(conductor->run, options->job);
  conductor->learner = (struct learner){
      options, conductor->profile, conductor->run, &conductor->planner,
      selector_new(&conductor->file.stage->selection, conductor->run,
                   conductor->recorder.places->targets->selectable, options->changes)};
  conductor->experimenter.work.wanted = !options->words.progress && !options->words.end_to_end;
  conductor->usable_cores = g_get_num_processors();
}

static void join_parts(struct conductor *conductor, instant_ns now) {
  const struct run_options *options = conductor->options;
  struct stage *stage = conductor->file.stage;
  struct run *run = conductor->run;
  binaries_init(&conductor->binaries, stage, run, options);
  recorder_init(&conductor->recorder, stage, conductor->file.settings.ring_slots, run,
                places_new(&conductor->binaries), flow_recorder_new(&stage->flows, run));
  conductor->points.stage = stage;
  conductor->points.run = run;
  conductor->experimenter = (struct experimenter){stage,
                                                  conductor->file.settings.cores,
                                                  conductor->file.settings.period_ns,
                                                  run,
                                                  &conductor->recorder,
                                                  &conductor->points,
                                                  .run_began_ns = now};
  join_planning(conductor);
  conductor->advice.binaries = &conductor->binaries;
  run->totals.sampler = "timer";
  conductor->sampler_known = options->timer_only;
  if (!options->timer_only) perf_probe_start(&conductor->probe);
  conductor->breakpoints.shared = &stage->breakpoints;
  named_points_init(&conductor->named_points, &conductor->binaries, &conductor->breakpoints);
  conductor->point_search = point_search_new(&conductor->named_points, &conductor->points);
  conductor->experimenter.work.wanted &= !conductor->point_search;
  conductor->counter_watches = (struct counter_watches){stage, run, &conductor->named_points.sites};
  if (options->guided)
    note_add(run, NOTE_GUIDED, "Only the lines that were asked for were tested.");
  conductor->launch_point = run->points->len;
  if (options->words.end_to_end)
    g_array_append_vals(run->points, &(struct point){"end-to-end", POINT_THROUGHPUT}, 1);
}

struct conductor *conductor_new(const struct run_options *options, char *const *command, long pid,
                                instant_ns now, GError **error) {
  struct conductor *conductor = g_new0(struct conductor, 1);
  conductor->options = options;
  conductor->profile = profile_new();
  conductor->run = start_run(conductor->profile, command);
  conductor->output = run_options_output(options, pid);
  if (stage_file_create(&conductor->file, options, error))
    conductor->writer = profile_writer_open(conductor->output, conductor->run, error);
  if (!conductor->writer) {
    conductor_free(conductor);
    return NULL;
  }
  join_parts(conductor, now);
  return conductor;
}

void conductor_free(struct conductor *conductor) {
  if (conductor->writer) {
    STORE(conductor->file.stage->experiment.closed, 1);
    STORE(conductor->file.stage->experiment.expires_ns, 0);
    profile_writer_close(conductor->writer);
    perf_probe_finish(&conductor->probe);
    selector_free(conductor->learner.selector);
    learner_finish(&conductor->learner);
    planner_finish(&conductor->planner);
    experimenter_finish(&conductor->experimenter);
    flow_recorder_free(conductor->recorder.flows);
    places_free(conductor->recorder.places);
    recorder_finish(&conductor->recorder);
    point_search_free(conductor->point_search);
    named_points_finish(&conductor->named_points);
    binaries_finish(&conductor->binaries);
  }
  stage_file_close(&conductor->file);
  profile_free(conductor->profile);
  g_free(conductor->output);
  g_free(conductor);
}

void conductor_recall(struct conductor *conductor) {
  learner_recall(&conductor->learner, conductor->output);
}

static void choose_sampler(struct conductor *conductor) {
  static const char *const names[] = {
      [SAMPLER_TIMER] = "timer", [SAMPLER_PERF_USER] = "perf-user", [SAMPLER_PERF] = "perf"};
  STORE(conductor->file.stage->experiment.interrupt_ns, conductor->probe.interrupt_ns);
  int sampler = atomic_load(&conductor->probe.sampler_plus_one) - 1;
  if (conductor->sampler_known || sampler < 0) return;
  conductor->sampler_known = true;
  conductor->run->totals.sampler = names[sampler];
  STORE(conductor->file.stage->experiment.sampler, (uint32_t)sampler);
  if (sampler == SAMPLER_TIMER)
    note_add(conductor->run, "timer-sampler",
             "Perf events are not available (%s), so samples come from timers, and answers take "
             "about four times as long. `causal doctor` says how to allow them.",
             conductor->probe.failure ? g_strerror(conductor->probe.failure)
                                      : "they need Linux 5.18");
}

static duration_ns elapsed(const struct conductor *conductor, instant_ns now) {
  return conductor->ended_wall_ns + (conductor->launched ? now - conductor->launched_ns : 0);
}

static void update_totals(struct conductor *conductor, instant_ns now) {
  const struct stage_status *status = &conductor->file.stage->status;
  struct totals *totals = &conductor->run->totals;
  totals->wall_ns = elapsed(conductor, now);
  totals->slowdown_ns =
      ns_clamp((duration_ns)conductor->experimenter.slowdown_ns, 0, totals->wall_ns);
  totals->sampling_ns =
      ns_clamp(LOAD(status->sampling_ns), 0, INT64_MAX / 4) +
      ns_clamp(LOAD(status->perf_samples), 0, INT32_MAX) * conductor->probe.interrupt_ns;
  totals->wrappers_ns = ns_clamp(LOAD(status->wrappers_ns), 0, INT64_MAX / 2);
  totals->conductor_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
  totals->watching_ns =
      overhead_of_watching(totals, LOAD(status->sampled_ns), (uint32_t)conductor->usable_cores);
}

static struct plan make_plan(struct conductor *conductor, instant_ns now) {
  const struct run_options *options = conductor->options;
  const struct history *history = &conductor->recorder.history;
  struct planner *planner = &conductor->planner;
  update_totals(conductor, now);
  /* The ranks of a job must all plan alike. */
  if (!options->job)
    planner->budget = overhead_left_for_experiments(&conductor->run->totals, options->max_slowdown,
                                                    options->words.max_slowdown);
  if (history->count >= FEWEST_SAMPLES && now >= conductor->learner.due_ns) {
    flow_recorder_update(conductor->recorder.flows);
    learner_learn(&conductor->learner, elapsed(conductor, now), now);
  }
  struct situation situation = {elapsed(conductor, now), conductor->launch_ns,
                                (duration_ns)conductor->experimenter.slowdown_ns,
                                conductor->crowding > 0.3};
  /* Choosing among code that ran lately keeps experiments inside the phase that they belong to. */
  uint32_t recent = options->words.end_to_end || options->guided ? HISTORY_SAMPLES : RECENT_SAMPLES;
  for (int tries = 1;; tries++) {
    struct plan plan =
        options->job ? schedule_plan(options->job, g_get_real_time() * MICROSECOND, planner->budget)
                     : planner_next(planner, &situation);
    if (!plan.speedup || selector_choose(conductor->learner.selector, &plan, history, recent) ||
        options->job)
      return plan;
    planner_pass_over(planner);
    if (tries == MOST_TRIES) return (struct plan){NO_INDEX, 0, plan.settle_ns, plan.window_ns};
  }
}

/* The file has them all; planning needs only the recent ones. */
static void forget_old_experiments(struct conductor *conductor) {
  struct run *run = conductor->run;
  if (run->experiments->len < 2 * KEPT_EXPERIMENTS) return;
  uint32_t count = run->experiments->len - KEPT_EXPERIMENTS;
  uint32_t measurements = RUN_AT(run, experiments, experiment, count)->first_measurement;
  g_array_remove_range(run->experiments, 0, count);
  g_array_remove_range(run->measurements, 0, measurements);
  for (guint i = 0; i < run->experiments->len; i++)
    RUN_AT(run, experiments, experiment, i)->first_measurement -= measurements;
  profile_writer_forget_experiments(conductor->writer, count, measurements);
}

static void write_out(struct conductor *conductor, bool everything, instant_ns now) {
  update_totals(conductor, now);
  if (everything) flow_recorder_update(conductor->recorder.flows);
  g_autoptr(GError) error = NULL;
  if ((everything ? profile_writer_flush : profile_writer_flush_experiments)(conductor->writer,
                                                                             &error))
    forget_old_experiments(conductor);
  else
    note_add(conductor->run, "write-failed", "%s", error->message);
}

static void watch_crowding(struct conductor *conductor) {
  int64_t runners = stage_runners(&conductor->file.stage->ledger, conductor->file.settings.cores);
  conductor->crowding += ((runners > conductor->usable_cores) - conductor->crowding) / 16;
}

/* Returns whether some point is being visited. */
static bool observe(struct conductor *conductor, instant_ns now) {
  experiment_renew(&conductor->experimenter, now);
  stage_file_publish_clock(&conductor->file);
  choose_sampler(conductor);
  watch_crowding(conductor);
  named_points_search(&conductor->named_points);
  if (!conductor->point_search) counter_watches_update(&conductor->counter_watches);
  breakpoints_refine_cost(&conductor->breakpoints);
  binaries_open_programs(&conductor->binaries);
  recorder_drain(&conductor->recorder, false);
  kinds_update(conductor->run, &conductor->file.stage->ledger, conductor->file.settings.cores);
  selector_catch_up(conductor->learner.selector);
  bool flowing = flow_recorder_ends(conductor->recorder.flows, conductor->experimenter.number) >= 0;
  bool visited = point_watch_update(&conductor->points, now) || flowing;
  if (conductor->options->words.end_to_end) return true;
  if (visited)
    recorder_confirm(&conductor->recorder, true);
  else if (!conductor->progressing)
    recorder_confirm(&conductor->recorder, false);
  conductor->progressing |= visited;
  for (uint32_t i = 0; i < conductor->points.count; i++)
    flowing |= point_watch_is_active(&conductor->points.points[i], now);
  bool working = work_watch_update(&conductor->experimenter.work, &conductor->points,
                                   elapsed(conductor, now), now);
  return flowing || working || conductor->options->job;
}

void conductor_launch(struct conductor *conductor, instant_ns now) {
  conductor->run->totals.launches++;
  conductor->launched_ns = now;
  conductor->launched = true;
  conductor->progressing = false;
  point_watch_restart(&conductor->points);
  /* Threads that the last launch's exit cut short never left their cores. */
  for (uint32_t i = 0; i < MIN(conductor->file.settings.cores, STAGE_CORES); i++)
    STORE(conductor->file.stage->ledger.cores[i].runners, 0);
  experiment_renew(&conductor->experimenter, now);
  if (!conductor->options->words.end_to_end) return;
  perf_probe_wait(&conductor->probe);
  choose_sampler(conductor);
  struct plan plan = make_plan(conductor, now);
  experiment_begin(&conductor->experimenter, plan, ns_max(now, clock_now()));
}

static void take_in_experiment(struct conductor *conductor) {
  planner_note_cost(&conductor->planner, conductor->experimenter.lost_share);
  if (conductor->experimenter.flaws) planner_note_flaw(&conductor->planner);
  learner_turn_to_slowdowns(
      &conductor->learner,
      method_after_window(&conductor->method, conductor->experimenter.hindrances));
}

static instant_ns run_experiments(struct conductor *conductor, bool progressing, instant_ns now) {
  struct experimenter *experimenter = &conductor->experimenter;
  if (experimenter->running) {
    instant_ns check_ns = experiment_next_check(experimenter, now);
    if (check_ns) return check_ns;
    if (experiment_end(experimenter, now)) {
      conductor->experiments++;
      take_in_experiment(conductor);
      write_out(conductor, false, now);
    }
  }
  if (!progressing)
    return now + ns_clamp((now - conductor->launched_ns) / 8, IDLE_TICK, LONGEST_TICK);
  struct plan plan = make_plan(conductor, now);
  /* Reading DWARF and planning take time, which must not eat into the settling. */
  now = ns_max(now, clock_now());
  experiment_begin(experimenter, plan, now);
  return experiment_next_check(experimenter, now);
}

instant_ns conductor_tick(struct conductor *conductor, instant_ns now) {
  if (!conductor->launched) return now + LONGEST_TICK;
  bool progressing = observe(conductor, now);
  now = ns_max(now, clock_now());
  if (conductor->point_search) return point_search_tick(conductor->point_search, now);
  if (now >= conductor->flush_ns) {
    advise(&conductor->advice, elapsed(conductor, now), conductor->recorder.samples, false);
    named_points_advise(&conductor->named_points, elapsed(conductor, now), false);
    if (io_uring_is_used(conductor->run))
      atomic_fetch_or(&conductor->file.stage->status.lasting_flags, FLAG_IO_URING);
    write_out(conductor, true, now);
    conductor->flush_ns =
        now + ns_clamp(elapsed(conductor, now) / 4, 100 * MILLISECOND, 5 * SECOND);
  }
  if (conductor->options->words.end_to_end) return now + LONGEST_TICK;
  return ns_min(run_experiments(conductor, progressing, now), now + LONGEST_TICK);
}

void conductor_launch_ended(struct conductor *conductor, bool whole, instant_ns now) {
  struct experimenter *experimenter = &conductor->experimenter;
  if (!conductor->launched) return;
  observe(conductor, now);
  recorder_drain(&conductor->recorder, true);
  bool end_to_end = conductor->options->words.end_to_end;
  recorder_confirm(&conductor->recorder, end_to_end && whole);
  if (experimenter->running && end_to_end && whole) {
    experiment_end_launch(experimenter, conductor->launch_point, now);
    conductor->experiments++;
    take_in_experiment(conductor);
  } else if (experimenter->running && !end_to_end &&
             now > experimenter->opens_ns + experimenter->plan.window_ns / 4) {
    point_watch_close_early(&conductor->points, experimenter->number);
    conductor->experiments += experiment_end(experimenter, now);
  } else if (experimenter->running) {
    experiment_abandon(experimenter);
  }
  conductor->run->totals.cut_launches += !whole;
  conductor->launch_ns = now - conductor->launched_ns;
  conductor->ended_wall_ns += conductor->launch_ns;
  conductor->launched = false;
  write_out(conductor, false, now);
}

static void note_if_over_budget(struct conductor *conductor, instant_ns now) {
  const struct totals *totals = &conductor->run->totals;
  update_totals(conductor, now);
  double share = overhead_share_of_watching(totals);
  if (conductor->options->words.max_slowdown && totals->wall_ns > SECOND &&
      share > conductor->options->max_slowdown)
    note_add(conductor->run, "over-budget",
             "Watching alone slowed the program by about %.0f%%, so --max-slowdown left nothing "
             "for experiments. Raise it, or name a point that is visited less often.",
             100 * share);
}

void conductor_conclude(struct conductor *conductor, instant_ns now) {
  perf_probe_wait(&conductor->probe);
  observe(conductor, now);
  recorder_drain(&conductor->recorder, true); /* gives up on a sample whose writer died */
  flow_recorder_finish(conductor->recorder.flows);
  work_watch_add_point(&conductor->experimenter.work, conductor->run);
  advise(&conductor->advice, elapsed(conductor, now), conductor->recorder.samples, true);
  if (!conductor->advice.more_to_come) advise_on_places(conductor->recorder.places);
  named_points_advise(&conductor->named_points, elapsed(conductor, now),
                      !conductor->advice.more_to_come);
  if (conductor->point_search) point_search_conclude(conductor->point_search);
  conductor->other_builds = learner_sees_other_builds(&conductor->learner);
  note_if_over_budget(conductor, now);
  conductor->run->totals.finished = true;
  write_out(conductor, true, now);
}
