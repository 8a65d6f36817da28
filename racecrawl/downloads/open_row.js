// Clicks the row with this title. A window that it would open is only noted.
title => {
    const squeezed = each => each.textContent.replace(/\s/g, "");
    const fitting = [...document.querySelectorAll("body *")].filter(
        each => each.getClientRects().length && squeezed(each).includes(title));
    const row = fitting.find(each => !fitting.some(other => other != each && each.contains(other)));
    window.open = url => void (window.racecrawlOpened = new URL(url, document.baseURI).href);
    window.racecrawlStart = performance.now();
    setTimeout(() => row?.click());
}
