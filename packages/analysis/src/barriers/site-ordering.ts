import { NO_SEMANTICS, type SemanticSet } from '@fenceline/ir';
import type { Channel } from '../conflicts/channels.ts';
import { getBarrierOrdering, type Ordering } from '../conflicts/ordering.ts';
import type { Site, SiteState } from './site.ts';

/**
 * Returns what `site` in `state` does for `channel`. With `make-available` or `make-visible` in `demands`, a release or an
 * acquire without it does not count.
 */
export function getSiteOrdering(
  site: Site,
  state: SiteState,
  channel: Channel,
  demands: SemanticSet = NO_SEMANTICS,
): Ordering {
  const semantics = state.semantics.get(channel) ?? NO_SEMANTICS;
  const releases = semantics.has('release') && (semantics.has('make-available') || !demands.has('make-available'));
  const acquires = semantics.has('acquire') && (semantics.has('make-visible') || !demands.has('make-visible'));
  return getBarrierOrdering(releases, state.hasControl && site.isWorkgroupBarrier, acquires);
}
