// The menu, with a tab each for people, mail, ranks and the account.
import { useEffect } from "preact/hooks";
import type { Visit } from "../visit";
import { AccountTab } from "./account";
import type { Desk, Page, Tab } from "./desk";
import { Compose, Inbox } from "./mail";
import { type Action, Outcome, Sheet, useAction } from "./parts";
import { PeopleTab, PersonPage } from "./people";
import { Ranks } from "./ranks";

const TABS: Tab[] = ["People", "Mail", "Ranks", "Account"];

interface Props {
  visit: Visit;
  desk: Desk;
}

export interface TabProps extends Props {
  action: Action;
}

function Unread({ visit }: { visit: Visit }) {
  const unread = visit.mail.news?.unread;
  return unread ? (
    <span class="badge" title="Unread letters">
      {unread}
    </span>
  ) : null;
}

function contentOf({ tab, person, isWriting }: Page, props: TabProps) {
  if (tab === "People")
    return person ? <PersonPage {...props} person={person} /> : <PeopleTab {...props} />;
  if (tab === "Mail") return isWriting ? <Compose {...props} /> : <Inbox {...props} />;
  return tab === "Ranks" ? <Ranks {...props} /> : <AccountTab {...props} />;
}

function Body({ page, ...props }: Props & { page: Page }) {
  const action = useAction();
  useEffect(() => {
    if (page.isWriting) action.clear();
  }, [page]);
  return (
    <>
      <div class="body stack">{contentOf(page, { ...props, action })}</div>
      <Outcome {...action} />
    </>
  );
}

export function MenuButton({ visit, desk }: Props) {
  const open = () =>
    desk.open(desk.page ? undefined : { tab: visit.mail.news?.unread ? "Mail" : "People" });
  return (
    <button id="menu" type="button" class="panel" aria-label="Menu" onClick={open}>
      Menu <Unread visit={visit} />
    </button>
  );
}

export function Menu({ visit, desk }: Props) {
  const { page } = desk;
  if (!page) return null;
  return (
    <Sheet label="Menu">
      <nav class="tabs">
        {TABS.map((tab) => (
          <button
            key={tab}
            type="button"
            aria-label={tab}
            aria-pressed={tab === page.tab}
            onClick={() => desk.open({ tab })}
          >
            {tab} {tab === "Mail" && <Unread visit={visit} />}
          </button>
        ))}
        <button type="button" aria-label="Close" onClick={() => desk.open(undefined)}>
          ✕
        </button>
      </nav>
      <Body key={`${page.tab} ${page.person?.account}`} page={page} visit={visit} desk={desk} />
    </Sheet>
  );
}
