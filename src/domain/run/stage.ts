/** Where a run is, as people see it. One stage may take several steps. */
export type Stage =
  | 'prepare'
  | 'explore'
  | 'plan'
  | 'implement'
  | 'delegate'
  | 'review'
  | 'verify'
  | 'commit'
  | 'integrate'
  | 'investigate'
  | 'report'
  | 'search'
  | 'measure';
