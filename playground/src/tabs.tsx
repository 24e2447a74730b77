import type { ComponentChildren, JSX } from 'preact';
import { TAB_NAMES, type TabName } from './state.ts';

const TAB_TITLES: Readonly<Record<TabName, string>> = {
  accesses: 'Accesses',
  barriers: 'Barriers',
  passes: 'Passes',
  graph: 'Control flow',
  cost: 'Cost',
};

interface TabsProps {
  readonly selectedTab: TabName;
  readonly onSelect: (tab: TabName) => void;
  readonly children: ComponentChildren;
}

/** The tab list, with the keys of the ARIA pattern, and the selected panel. */
export function Tabs({ selectedTab, onSelect, children }: TabsProps): JSX.Element {
  const handleKeyDown = (event: KeyboardEvent): void => {
    const index = TAB_NAMES.indexOf(selectedTab);
    const nextIndex = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (nextIndex === undefined) return;
    event.preventDefault();
    const tab = TAB_NAMES.at(nextIndex % TAB_NAMES.length)!;
    onSelect(tab);
    document.getElementById(`tab-${tab}`)!.focus();
  };
  return (
    <section class="output" aria-label="Results">
      <div role="tablist" onKeyDown={handleKeyDown}>
        {TAB_NAMES.map((tab) => (
          <button
            role="tab"
            id={`tab-${tab}`}
            aria-controls="panel"
            aria-selected={tab === selectedTab}
            tabIndex={tab === selectedTab ? 0 : -1}
            onClick={() => onSelect(tab)}
          >
            {TAB_TITLES[tab]}
          </button>
        ))}
      </div>
      <div key={selectedTab} role="tabpanel" id="panel" aria-labelledby={`tab-${selectedTab}`} tabIndex={0}>
        {children}
      </div>
    </section>
  );
}
