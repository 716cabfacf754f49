// With no times from an earlier run, Jest takes a file's size for its length. These files mostly
// wait or are short to read, and would leave the cores idle at the end.
import Sequencer from '@jest/test-sequencer';

const FIRST =
  /fleet\/(moving|losing-hosts)|workflows\/(durability|team\/diamond)|chaos\/chaos|upgrade|agents\/conformance/;

export default class extends Sequencer {
  sort(tests) {
    const isFirst = ({ path }) => Number(FIRST.test(path));
    return super.sort(tests).toSorted((a, b) => isFirst(b) - isFirst(a));
  }
}
